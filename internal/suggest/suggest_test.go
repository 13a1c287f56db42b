package suggest_test

import (
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/suggest"
)

func TestDidYouMean(t *testing.T) {
	keys := []string{"name", "namespace", "values", "valuesFiles", "createNamespace"}
	for word, want := range map[string]string{
		"naem":             " Did you mean name?",
		"valueFiles":       " Did you mean valuesFiles?",
		"CREATE_NAMESPACE": " Did you mean createNamespace?",
		"timeout":          "",
		"":                 "",
	} {
		if got := suggest.DidYouMean(word, keys); got != want {
			t.Errorf("%q: got %q, want %q", word, got, want)
		}
	}
}

func TestNearest(t *testing.T) {
	tests := []struct {
		name       string
		candidates []string
		want       string
		likely     bool
	}{
		{"none", nil, "", false},
		{"far off", []string{"website-backend"}, "website-backend", false},
		{"swapped letters are one slip", []string{"db", "ewb"}, "ewb", true},
		{"too little is left of a short word", []string{"db"}, "db", false},
		{"the first of equals", []string{"wed", "wet"}, "wed", true},
	}
	for _, tt := range tests {
		if got, likely := suggest.Nearest("web", tt.candidates); got != tt.want || likely != tt.likely {
			t.Errorf("%s: got %q, %t", tt.name, got, likely)
		}
	}
}
