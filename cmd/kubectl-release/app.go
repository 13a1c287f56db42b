package main

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"os"

	"github.com/muesli/termenv"
	"golang.org/x/term"
	"k8s.io/klog/v2"

	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// An app holds what all commands share: the streams and the global flags.
type app struct {
	in, out, err *os.File
	abandon      context.Context

	kube    *kubeFlags
	color   choiceFlag
	debug   bool
	secrets mask.Set
}

func newApp(in, out, err *os.File, abandon context.Context) *app { //nolint:revive // It is stored, not obeyed.
	return &app{in: in, out: out, err: err, abandon: abandon, kube: newKubeFlags(), color: newChoiceFlag("auto", "always", "never")}
}

// name is what the user typed to run us.
func (*app) name() string {
	if underHelm() {
		return "helm release"
	}
	return "kubectl release"
}

func (a *app) stdout() report.Printer { return report.Printer{Out: a.out, Theme: a.theme(a.out)} }
func (a *app) stderr() report.Printer { return report.Printer{Out: a.err, Theme: a.theme(a.err)} }

func (a *app) theme(stream *os.File) *report.Theme {
	if a.color.value == "always" || a.color.value == "auto" && isTerminal(stream) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" {
		return report.NewTheme(termenv.ANSI)
	}
	return &report.Theme{}
}

func isTerminal(stream *os.File) bool { return term.IsTerminal(int(stream.Fd())) }

// canShowUI reports whether someone is there to answer.
func (a *app) canShowUI() bool {
	return isTerminal(a.in) && isTerminal(a.out) && os.Getenv("CI") == "" && os.Getenv("TERM") != "dumb"
}

func (a *app) jsonEncoder() *json.Encoder {
	encoder := json.NewEncoder(a.out)
	encoder.SetEscapeHTML(false)
	return encoder
}

// routeLogs sends what libraries log to standard error with --debug, masked, and
// otherwise nowhere: it would tear the UI, and Helm's warnings quote values.
func (a *app) routeLogs() {
	handler := slog.DiscardHandler
	if a.debug {
		handler = slog.NewTextHandler(maskedWriter{a.err, &a.secrets}, &slog.HandlerOptions{Level: slog.LevelDebug})
	}
	slog.SetDefault(slog.New(handler))
	klog.SetSlogLogger(slog.Default())
}

type maskedWriter struct {
	out     io.Writer
	secrets *mask.Set
}

func (w maskedWriter) Write(line []byte) (int, error) {
	_, err := io.WriteString(w.out, w.secrets.Text(string(line)))
	return len(line), err
}
