package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/engine/planfile"

	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// Whatever opens as a saved plan can be shown. The fuzzer works on the JSON, since
// it could not get a change past gzip's checksum.
func FuzzSavedPlan(f *testing.F) {
	pinned, err := os.ReadFile(projectRoot + "/internal/engine/planfile/testdata/saved-plan-v1.json")
	var compact bytes.Buffer
	if err := errors.Join(err, json.Compact(&compact, pinned)); err != nil {
		f.Fatal(err)
	}
	f.Add(compact.Bytes())
	f.Add([]byte(`{"plan":{"releases":[{"name":"a","action":"upgrade","blocked":true,` +
		`"values":[{"path":"a","op":"add","to":1}],` +
		`"objects":[{"kind":"A","action":"update","fields":[{"path":"a[0].b","op":"change","from":"a\nb","to":[]}]}],` +
		`"findings":[{"code":"rejected","severity":"blocker","message":"m"}]}]},` +
		`"jobs":[{"name":"a","action":"deferred","steps":[{}]}]}`))

	packer, _ := gzip.NewWriterLevel(nil, gzip.NoCompression)
	f.Fuzz(func(t *testing.T, content []byte) {
		file := bytes.NewBufferString("kubectl-release saved plan, version 1\n")
		packer.Reset(file)
		_, err := packer.Write(content)
		if err := errors.Join(err, packer.Close()); err != nil {
			t.Fatal(err)
		}
		saved, err := planfile.Parse("shop.plan", file.Bytes())
		if err != nil {
			return
		}
		printer := report.Printer{Out: io.Discard, Theme: &report.Theme{}, Detail: report.Full}
		if err := printer.Plan(saved.Plan); err != nil {
			t.Error(err)
		}
		// What is written again is the same plan, with the same blockers.
		path := filepath.Join(t.TempDir(), "again.plan")
		writeErr := saved.Write(path)
		written, err := os.ReadFile(path)
		again, parseErr := planfile.Parse(path, written)
		if err := errors.Join(writeErr, err, parseErr); err != nil {
			t.Fatal(err)
		}
		if got, want := fmt.Sprint(again.Plan.BlockedError()), fmt.Sprint(saved.Plan.BlockedError()); got != want {
			t.Errorf("written again, it is %s; want %s", got, want)
		}
		if len(again.Work) != len(saved.Work) {
			t.Errorf("written again, it has work for %d releases; want %d", len(again.Work), len(saved.Work))
		}
	})
}
