// Package planfile is the format of saved plans.
package planfile

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/kubectlrelease/kubectl-release/internal/atomicfile"
	"github.com/kubectlrelease/kubectl-release/internal/engine/apply"
	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
)

// A saved plan is this line with a version, and then gzipped JSON, whose checksum
// shows a file that was cut short.
const (
	header        = "kubectl-release saved plan, version %d\n"
	formatVersion = 1
	// withCommands ends that line, so that a plugin which would leave them out refuses the file.
	withCommands = ", with commands"
	maxSize      = 1 << 30
)

// A File is a saved plan. It holds secrets.
type File struct {
	Cluster cluster.Identity
	// Driver is the value of HELM_DRIVER that the plan was made with.
	Driver string
	Plan   *plan.Plan
	Work   []*apply.Work
	// Secrets lets the run that applies it mask what the one that made it would.
	Secrets []mask.Known
}

// Write writes a file that only the user can read.
func (f *File) Write(path string) error {
	line := fmt.Sprintf(header, formatVersion)
	if slices.ContainsFunc(f.Work, func(w *apply.Work) bool { return len(w.Commands) > 0 }) {
		line = strings.TrimSpace(line) + withCommands + "\n"
	}
	content := bytes.NewBufferString(line)
	packer := gzip.NewWriter(content)
	if err := errors.Join(json.NewEncoder(packer).Encode(f.encode()), packer.Close()); err != nil {
		return err
	}
	return atomicfile.Write(path, content.Bytes(), 0o600)
}

func (f *File) encode() fileV1 {
	return fileV1{
		Cluster: f.Cluster, Driver: f.Driver, Plan: f.Plan, Jobs: convert(f.Work, encodeJob), Secrets: f.Secrets,
		Lists: encodeLists(f.Plan),
	}
}

// Is reports whether a file starts as a saved plan does.
func Is(content []byte) bool {
	start, _, _ := strings.Cut(header, "%")
	return bytes.HasPrefix(content, []byte(start))
}

// Parse reads the content of a file that Write wrote.
func Parse(path string, content []byte) (*File, error) {
	line, packed, _ := bytes.Cut(content, []byte("\n"))
	var format int
	if _, err := fmt.Sscanf(strings.TrimSuffix(string(line), withCommands)+"\n", header, &format); err != nil {
		return nil, fmt.Errorf("%s is not a saved plan; write one with plan --out", path)
	}
	if format > formatVersion {
		return nil, fmt.Errorf("%s was saved by a newer version of this plugin (format %d); "+
			"upgrade the plugin, or plan again", path, format)
	}
	file, err := unpack(packed)
	if err != nil {
		return nil, fmt.Errorf("%s is cut short or damaged (%w); copy it again, or plan again", path, err)
	}
	return file, nil
}

var errIncomplete = errors.New("parts of it are missing")

func unpack(packed []byte) (*File, error) {
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	plain, err := io.ReadAll(io.LimitReader(unpacker, maxSize))
	if err != nil {
		return nil, err
	}
	var v1 fileV1
	if err := utiljson.Unmarshal(plain, &v1); err != nil { // It keeps integers apart from floats.
		return nil, err
	}
	if v1.Plan == nil || !v1.Plan.Whole() || !attachLists(v1.Plan, v1.Lists) {
		return nil, errIncomplete
	}
	file := &File{Cluster: v1.Cluster, Driver: v1.Driver, Plan: v1.Plan, Secrets: v1.Secrets}
	for _, job := range v1.Jobs {
		if !job.whole() || v1.Plan.Release(job.ID) == nil {
			return nil, errIncomplete
		}
		file.Work = append(file.Work, job.decode(v1.Plan.Release(job.ID)))
	}
	return file, nil
}
