package plan_test

import (
	"encoding/base64"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

func TestChangesBesideChance(t *testing.T) {
	tests := []struct {
		name, stored, rendered, redrawn string
		changed                         bool
	}{
		{"a password", "app:aaa@db", "app:bbb@db", "app:ccc@db", false},
		{"the host beside it", "app:aaa@db", "app:bbb@other", "app:ccc@other", true},
		{"a host between two", "aaa db aaa", "bbb other bbb", "ccc other ccc", true},
		{"another order", "a,b,c", "b,c,a", "b,a,c", false},
		{"a hash of both", "1a2b", "3c4d", "5e6f", false},
	}
	for _, tt := range tests {
		for _, spell := range []func(string) string{
			func(text string) string { return text },
			func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) },
		} {
			between := func(from, to string) plan.Differences {
				change := diff.Change{Path: diff.Fields("data", "url"), Op: diff.OpChange, From: spell(from), To: spell(to)}
				return plan.Differences{release.Ref{Kind: "Secret"}: {change}}
			}
			left := between(tt.stored, tt.rendered).NotByChance(between(tt.rendered, tt.redrawn))
			if changed := len(left) > 0; changed != tt.changed {
				t.Errorf("%s, as %s: changed = %t", tt.name, spell(tt.stored), changed)
			}
		}
	}
}
