package helm

import (
	"context"
	"net"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// Helm's engine takes either our lookup or DNS, and never both. So calls of
// getHostByName are rewritten to go through lookup: in the templates at once, and in
// a value or a file only on its way into tpl, since it may also be deployed as it is.
const (
	dnsAPI       = "kubectl-release/dns"
	dnsTemplates = `{{ define "dns/host" }}{{ (lookup "` + dnsAPI + `" "Host" "" .).result }}{{ end }}` +
		`{{ define "dns/text" }}{{ if ne . "" }}{{ (lookup "` + dnsAPI + `" "Text" "" .).result }}{{ end }}{{ end }}`
)

func (in Input) withDNS() Input {
	in.Chart = rewriteChart(in.Chart, viaLookup, func(text string) string { return text })
	in.Chart.Templates = append(in.Chart.Templates,
		&chart.File{Name: "templates/_kubectl-release-dns.tpl", Data: []byte(dnsTemplates)})
	return in
}

func viaLookup(text string) string {
	return editCalls(text, []string{"getHostByName", "tpl"}, func(function, rest string) string {
		if function == "getHostByName" {
			return "include `dns/host`" + rest
		}
		rest = strings.TrimLeft(rest, " \t\r\n")
		n := operandLength(rest)
		return "tpl (include `dns/text` " + rest[:n] + ")" + rest[n:]
	})
}

// operandLength returns the length of the argument that a part of an action starts with.
func operandLength(action string) int {
	for i, depth := 0, 0; i < len(action); i++ {
		switch quoted, _ := strconv.QuotedPrefix(action[i:]); {
		case quoted != "":
			i += len(quoted) - 1
		case depth == 0 && strings.IndexByte(" \t\r\n|)}", action[i]) >= 0:
			return i
		case action[i] == '(':
			depth++
		case action[i] == ')':
			depth--
		}
	}
	return len(action)
}

// answerDNS answers the templates above. It gives a host's lowest address, so that
// the same world gives the same plan.
func answerDNS(ctx context.Context, query release.Ref) (map[string]any, error) {
	if query.Kind == "Text" {
		return map[string]any{"result": viaLookup(query.Name)}, nil
	}
	addresses, err := net.DefaultResolver.LookupHost(ctx, query.Name)
	if err != nil {
		return nil, err
	}
	return map[string]any{"result": slices.Min(addresses)}, nil
}
