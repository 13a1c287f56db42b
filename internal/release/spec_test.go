package release

import (
	"maps"
	"testing"
)

func TestRelabel(t *testing.T) {
	type labels = map[string]string
	for name, c := range map[string]struct {
		spec         Spec
		stored, want labels
	}{
		"none given":        {Spec{}, labels{"a": "1"}, labels{"a": "1"}},
		"none stored":       {Spec{RecordLabels: labels{"a": "1"}}, nil, labels{"a": "1"}},
		"merged":            {Spec{RecordLabels: labels{"a": "2"}}, labels{"a": "1", "b": "1"}, labels{"a": "2", "b": "1"}},
		"null removes":      {Spec{RecordLabels: labels{"a": "null", "b": "null"}}, labels{"a": "1"}, nil},
		"empty is no null":  {Spec{RecordLabels: labels{"a": ""}}, labels{"a": "1"}, labels{"a": ""}},
		"nothing on either": {Spec{}, nil, nil},
	} {
		before := maps.Clone(c.stored)
		// The caller adds labels of its own.
		if got := c.spec.Relabel(c.stored); got == nil || !maps.Equal(got, c.want) {
			t.Errorf("%s: got %#v, want %v", name, got, c.want)
		}
		if !maps.Equal(c.stored, before) {
			t.Errorf("%s: the stored labels became %v", name, c.stored)
		}
	}
}
