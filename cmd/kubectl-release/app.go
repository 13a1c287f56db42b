package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"

	"github.com/muesli/termenv"
	"golang.org/x/term"
	"k8s.io/klog/v2"
	"sigs.k8s.io/yaml"

	"github.com/kubectlrelease/kubectl-release/internal/engine"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/report"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// An app holds what all commands share: the streams and the global flags.
type app struct {
	in, out, err *os.File
	// piped returns all of in, which can be read only once.
	piped func() ([]byte, error)
	// abandon ends at the second signal.
	abandon context.Context
	// mayWrite says that the command handles the first signal itself.
	mayWrite atomic.Bool
	// editors is above 0 while an interrupt is meant for the user's editor.
	editors atomic.Int32

	kube    *kubeFlags
	color   choiceFlag
	debug   bool
	secrets mask.Set
}

func newApp() *app {
	a := &app{
		in: os.Stdin, out: os.Stdout, err: os.Stderr,
		kube:  newKubeFlags(),
		color: newChoiceFlag("auto", "always", "never"),
	}
	a.piped = sync.OnceValues(func() ([]byte, error) { return yamlfile.ReadAll("stdin", a.in) })
	return a
}

// name is what the user typed to run us.
func (*app) name() string {
	if underHelm() {
		return "helm " + os.Getenv("HELM_PLUGIN_NAME")
	}
	return "kubectl release"
}

func (a *app) stdout() report.Printer { return report.Printer{Out: a.out, Theme: a.theme(a.out)} }
func (a *app) stderr() report.Printer { return report.Printer{Out: a.err, Theme: a.theme(a.err)} }

func (a *app) theme(stream *os.File) *report.Theme {
	suited := isTerminal(stream) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	if a.color.value == "always" || a.color.value == "auto" && suited {
		return report.NewTheme(termenv.ANSI)
	}
	return &report.Theme{}
}

func isTerminal(stream *os.File) bool { return term.IsTerminal(int(stream.Fd())) }

// canShowUI reports whether someone is there to answer.
func (a *app) canShowUI() bool {
	return isTerminal(a.in) && isTerminal(a.out) && os.Getenv("CI") == "" && os.Getenv("TERM") != "dumb"
}

// inform and warn print a line on standard error.
func (a *app) inform(format string, args ...any) {
	_ = a.stderr().Line(report.Plain.Sprintf(format, args...))
}

func (a *app) warn(format string, args ...any) {
	_ = a.stderr().Line(report.Caution.Of("warning: "), report.Plain.Sprintf(format, args...))
}

// printData prints a result as json or yaml.
func (a *app) printData(format string, data any) error {
	if format == "json" {
		encoder := a.jsonEncoder()
		encoder.SetIndent("", "  ")
		return encoder.Encode(data)
	}
	text, err := yaml.Marshal(data)
	if err == nil {
		_, err = a.out.Write(text)
	}
	return err
}

// printStreamed prints one of many results, as a line of json or a document of yaml.
func (a *app) printStreamed(format string, data any) error {
	if format == "json" {
		return a.jsonEncoder().Encode(data)
	}
	_, err := a.out.WriteString("---\n")
	return errors.Join(err, a.printData(format, data))
}

const defaultConcurrency = 8

func helmDriver() string { return os.Getenv("HELM_DRIVER") }

// connect returns an engine for a cluster. It makes no request.
func (a *app) connect(cluster *kubeFlags, driver string, concurrency int) (*engine.Engine, error) {
	config, context, err := cluster.restConfig()
	if err != nil {
		return nil, err
	}
	return engine.New(engine.Config{
		REST: config, Context: context, Driver: driver, Concurrency: concurrency, Secrets: &a.secrets,
	})
}

func (a *app) connectToRead(cluster *kubeFlags) (*engine.Engine, error) {
	return a.connect(cluster, helmDriver(), defaultConcurrency)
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
