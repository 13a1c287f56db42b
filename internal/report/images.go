package report

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// Images lists the images that change, each once, with the objects and hooks that
// run it. A first install changes none.
func Images(r *plan.Release) []Row {
	type move struct{ from, to string }
	var moves []move
	users := map[move][]release.Ref{}
	objects := slices.Clone(r.Objects)
	for _, hook := range r.Hooks {
		objects = append(objects, plan.Object{Ref: release.Ref{Kind: hook.Kind, Name: hook.Name}, Fields: hook.Fields})
	}
	for _, o := range objects {
		if o.IsCRD() || r.Action == plan.Install {
			continue
		}
		for _, f := range o.Fields {
			from, to := imagesIn(f.Path, f.From), imagesIn(f.Path, f.To)
			places := slices.AppendSeq(slices.Collect(maps.Keys(from)), maps.Keys(to))
			slices.Sort(places)
			for _, place := range places {
				m := move{from[place], to[place]}
				if m.from == m.to || slices.Contains(users[m], o.Ref) {
					continue
				}
				if users[m] == nil {
					moves = append(moves, m)
				}
				users[m] = append(users[m], o.Ref)
			}
		}
	}

	rows := make([]Row, len(moves))
	for i, m := range moves {
		note := users[m][0].Name
		if n := len(users[m]); n > 1 {
			note = "in " + Count(n, "object")
		}
		rows[i] = imageRow(m.from, m.to)
		rows[i].Spans = append(rows[i].Spans, versionMark(plan.ImageStep(m.from, m.to))...)
		rows[i].Note, rows[i].Object = Faint.Of(note), &users[m][0]
	}
	return rows
}

func imagesIn(path diff.Path, tree any) map[string]string {
	images := map[string]string{}
	diff.Walk(path, tree, func(at diff.Path, scalar any) {
		if image, ok := scalar.(string); ok && at.LastField() == "image" {
			images[at.String()] = image
		}
	})
	return images
}

// imageRow names the repository once if it stays.
func imageRow(from, to string) Row {
	switch {
	case from == "":
		return Marked(marks[Added], Added.Of(to))
	case to == "":
		return Marked(marks[Removed], Removed.Of(from))
	}
	name := strings.LastIndexByte(from, '/') + 1
	var repository string
	if tag := strings.IndexAny(from[name:], ":@"); tag >= 0 && strings.HasPrefix(to, from[:name+tag+1]) {
		repository = from[:name+tag+1]
	}
	return Prose(Changed.Of("~"),
		Plain.Of(repository), Removed.Of(from[len(repository):]), Plain.Of(" → "), Added.Of(to[len(repository):]))
}
