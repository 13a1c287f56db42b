package helm_test

import (
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
)

// withText returns an input with DNS that has a text as a value, a default and a file.
func withText(template, text string) helm.Input {
	in := printing(template)
	in.DNS = true
	in.Values["given"] = text
	in.Chart.Values = tree{"default": text}
	in.Chart.Files = chartOf("", map[string]string{"file": text}).Files
	return in
}

var textSources = []string{".Values.given", ".Values.default", `(.Files.Get "file")`}

func TestDNSLeavesTextThatOnlyLooksLikeACall(t *testing.T) {
	const text = `{{ getHostByName "x" }}`
	for _, source := range textSources {
		in := withText("{{ "+source+" }}", text)
		if got := printed(t, in); got != text {
			t.Errorf("%s: got %q, want %q", source, got, text)
		}
		record := render(t, in)
		if record.Config["given"] != text || record.Chart.Values["default"] != text ||
			string(record.Chart.Files[0].Data) != text || len(record.Chart.Templates) != 1 {
			t.Errorf("%s: the record does not hold the values and the chart as given", source)
		}
	}
}

func TestDNSAnswersTextThatGoesThroughTpl(t *testing.T) {
	// An address is its own answer, so no resolver is asked.
	const text = `{{ getHostByName "127.0.0.1" }}`
	for _, source := range textSources {
		in := withText("{{ tpl "+source+" . }} {{ "+source+" }}", text)
		for _, in.Helm = range helmVersions {
			if got, want := printed(t, in), "127.0.0.1 "+text; got != want {
				t.Errorf("Helm %d: %s: got %q, want %q", in.Helm, source, got, want)
			}
		}
	}
}
