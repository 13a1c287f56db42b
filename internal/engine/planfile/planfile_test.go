package planfile

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"os"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// A key that is renamed would be dropped in silence, and with it a part of what
// was approved.
func TestVersion1SavedPlanOpensWhole(t *testing.T) {
	content, err := os.ReadFile("testdata/saved-plan-v1.json")
	file := bytes.NewBufferString("kubectl-release saved plan, version 1\n")
	packer := gzip.NewWriter(file)
	_, writeErr := packer.Write(content)
	if err := errors.Join(err, writeErr, packer.Close()); err != nil {
		t.Fatal(err)
	}

	saved, err := Parse("shop.plan", file.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	kept, err := json.Marshal(saved.encode())
	var before, after map[string]any
	if err := errors.Join(err, json.Unmarshal(content, &before), json.Unmarshal(kept, &after)); err != nil {
		t.Fatal(err)
	}
	for _, change := range diff.Trees(before, after) {
		if change.Op != diff.OpAdd {
			t.Errorf("%s was %v, and is now %v", change.Path, change.From, change.To)
		}
	}
}
