package render

import (
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// Snapshots renders releases for comparing. Chance and the clock give the same each time, so
// two snapshots differ only where their inputs do. A release that fails has an error of its own.
func (o Offline) Snapshots(specs []release.Spec) []*plan.Snapshot {
	var snapshots []*plan.Snapshot
	var tasks []parallel.Task
	for _, spec := range specs {
		if spec.Absent {
			continue
		}
		s := &plan.Snapshot{ID: spec.ID}
		snapshots = append(snapshots, s)
		tasks = append(tasks, parallel.Task{ID: spec.ID, Run: func() {
			s.Err = parallel.Guarded(func() error { return o.complete(s, spec) })
		}})
	}
	<-parallel.InOrder(tasks, runtime.GOMAXPROCS(0))
	return snapshots
}

func (o Offline) complete(s *plan.Snapshot, spec release.Spec) error {
	if spec.Fault != nil {
		return spec.Fault
	}
	a, err := o.assemble(o.source(spec, nil), noteIn(&s.LeftOut))
	if err != nil {
		return err
	}
	in := a.Input.Pinned()
	var looksUp atomic.Bool
	in.Lookup = func(release.Ref) (map[string]any, error) {
		looksUp.Store(true)
		return nil, nil
	}
	r, err := o.execute(in, a.Values.Sensitive)
	if err != nil {
		return err
	}
	if looksUp.Load() {
		s.LeftOut = append(s.LeftOut, "what chart "+r.Chart.Name+" looks up in the cluster")
	}
	s.Revision = r.Revision
	s.Number, s.Helm = 0, in.Helm
	s.Defaults = helm.DefaultsOf(nil, in.Chart).New
	s.ChartNotes = helm.NotesOf(in.Chart, spec.Chart.Path)
	s.Sources, s.Sensitive = a.Values.Sources, a.Values.Sensitive
	s.SensitiveFields = helm.SensitiveByObject(a.SensitiveFields, s.Members)
	if in.Volatile() {
		s.Generated = plan.Differ(r.Documents(), r.Documents(), Probe(in.Redrawn(1)))
	}
	if spec.NoHooks {
		s.Hooks = nil
	}
	if o.IncludeCRDs && spec.CRDs != release.CRDsSkip {
		crds, err := helm.CRDs(in.Chart)
		s.Members = slices.Concat(crds, s.Members)
		return err
	}
	return nil
}

// Probe renders a variation of an input. One that fails explains nothing.
func Probe(in helm.Input) []release.Document {
	out, err := helm.Render(in)
	if err != nil {
		return nil
	}
	revision, err := in.Parser.Open(out.Record)
	if err != nil {
		return nil
	}
	return revision.Documents()
}
