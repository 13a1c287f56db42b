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
		{"a word that goes", "--token=aaa --quiet", "--token=bbb", "--token=ccc", true},
		{"a word that is there already", "aaa on off", "bbb on on", "ccc on on", true},
		{"chance with more words or fewer", "a+a+a", "bbb", "c+c", false},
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

func TestChangesBesideWhatVersionsOfHelmChange(t *testing.T) {
	tests := []struct {
		name, stored, rendered, other string
		changed                       bool
	}{
		{"a null less", "a: 1", "a: 1, b: null", "a: 1", false},
		{"some nulls less", "b: null", "b: null, c: null", "{}", false},
		{"a checksum of those", "sum: 1a", "sum: 2b", "sum: 3c", false},
		{"blank lines", "a\n\n", "a\n\n\n", "a\n", false},
		{"blank lines that no version changes", "a\n", "a\n\n", "a\n\n", true},
		{"an edit beside a null", "a: false, c: true", "a: false, b: null, c: false", "a: false, c: false", true},
		{"a line that goes beside a null", "a: 1, c: 2", "a: 1, b: null", "a: 1", true},
	}
	for _, tt := range tests {
		holding := func(text string) []release.Document {
			return []release.Document{{Object: map[string]any{"text": text}}}
		}
		stored := holding(tt.stored)
		left := plan.Differ(stored, stored, holding(tt.rendered)).NotBetween(stored, holding(tt.other))
		if changed := len(left) > 0; changed != tt.changed {
			t.Errorf("%s: changed = %t", tt.name, changed)
		}
	}
}
