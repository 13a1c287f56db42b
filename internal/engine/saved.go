package engine

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/kubectlrelease/kubectl-release/internal/atomicfile"
	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
)

// A saved plan is this line with a version, and then gzipped JSON, whose checksum
// shows a file that was cut short.
const (
	savedHeader  = "kubectl-release saved plan, version %d\n"
	savedVersion = 1
	maxSavedSize = 1 << 30
)

// A SavedPlan is a proposal outside the process that made it.
type SavedPlan struct {
	content savedContent
}

type savedContent struct {
	Cluster cluster.Identity `json:"cluster"`
	Driver  string           `json:"driver"`
	Plan    *plan.Plan       `json:"plan"`
	Jobs    []*job           `json:"jobs"`
	// Secrets lets the run that applies it mask what this one would.
	Secrets []mask.Known `json:"secrets"`
}

// Plan returns what there is to review.
func (s *SavedPlan) Plan() *plan.Plan { return s.content.Plan }

// Driver returns the value of HELM_DRIVER that the plan was made with.
func (s *SavedPlan) Driver() string { return s.content.Driver }

// Save writes the proposal, secrets and all, to a file that only the user can read.
func (p *Proposal) Save(ctx context.Context, path string) error {
	identity, err := p.engine.cluster.Identity(ctx)
	if err != nil {
		return err
	}
	content := savedContent{Cluster: identity, Driver: p.engine.config.Driver, Plan: p.plan, Secrets: p.engine.config.Secrets.Export()}
	for _, j := range p.jobs {
		if j.Action != plan.None {
			content.Jobs = append(content.Jobs, j)
		}
	}
	file := bytes.NewBufferString(fmt.Sprintf(savedHeader, savedVersion))
	packer := gzip.NewWriter(file)
	if err := json.NewEncoder(packer).Encode(content); err != nil {
		return err
	}
	if err := packer.Close(); err != nil {
		return err
	}
	return atomicfile.Write(path, file.Bytes(), 0o600)
}

// IsSavedPlan reports whether a file starts as a saved plan does.
func IsSavedPlan(content []byte) bool {
	start, _, _ := strings.Cut(savedHeader, "%")
	return bytes.HasPrefix(content, []byte(start))
}

// ReadSavedPlan reads what Save wrote.
func ReadSavedPlan(path string) (*SavedPlan, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return ParseSavedPlan(path, content)
}

// ParseSavedPlan is ReadSavedPlan for a file's content.
func ParseSavedPlan(path string, content []byte) (*SavedPlan, error) {
	header, packed, _ := bytes.Cut(content, []byte("\n"))
	var version int
	if _, err := fmt.Sscanf(string(header)+"\n", savedHeader, &version); err != nil {
		return nil, fmt.Errorf("%s is not a saved plan; write one with plan --out", path)
	}
	if version > savedVersion {
		return nil, fmt.Errorf("%s was saved by a newer version of this plugin (format %d); upgrade the plugin, or plan again", path, version)
	}
	var saved SavedPlan
	if err := saved.unpack(packed); err != nil {
		return nil, fmt.Errorf("%s is cut short or damaged (%w); copy it again, or plan again", path, err)
	}
	return &saved, nil
}

func (s *SavedPlan) unpack(packed []byte) error {
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return err
	}
	plain, err := io.ReadAll(io.LimitReader(unpacker, maxSavedSize))
	if err != nil {
		return err
	}
	if err := utiljson.Unmarshal(plain, &s.content); err != nil { // It keeps integers apart from floats.
		return err
	}
	if s.content.Plan == nil || !s.content.Plan.Whole() || slices.ContainsFunc(s.content.Jobs, s.lacksParts) {
		return errors.New("parts of it are missing")
	}
	return nil
}

func (s *SavedPlan) lacksParts(j *job) bool {
	if j == nil || s.content.Plan.Release(j.ID) == nil || slices.Contains(slices.Concat(j.Prerequisites, j.Steps, j.DoomedPods, j.Displaced), nil) {
		return true
	}
	return j.Action != plan.Deferred && (j.Draft == nil || j.Draft.Info == nil || j.Draft.Chart == nil || j.Draft.Chart.Metadata == nil)
}

// ErrOtherCluster reports a saved plan that was made for another cluster.
var ErrOtherCluster = errors.New("the plan is stale: it was made for another cluster")

// Open returns the proposal of a saved plan.
func (e *Engine) Open(ctx context.Context, saved *SavedPlan) (*Proposal, error) {
	if err := e.cluster.Discover(ctx); err != nil {
		return nil, err
	}
	identity, err := e.cluster.Identity(ctx)
	if err != nil {
		return nil, err
	}
	if made := saved.content.Cluster; !made.Is(identity) {
		return nil, fmt.Errorf("%w, at %s in context %s", ErrOtherCluster, made.Host, saved.Plan().Context)
	}
	e.config.Secrets.Import(saved.content.Secrets)
	return &Proposal{engine: e, plan: saved.content.Plan, jobs: saved.content.Jobs}, nil
}
