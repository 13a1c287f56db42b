package pins

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/versions"
)

// A trace says where the pins get their versions.
type trace struct {
	// origin is the site that gives a pin its number.
	origin map[int]site
	// users are the pins whose version or chart a site has any part in.
	users map[site][]int
}

// trace finds the origins of some pins, and who else uses those.
func (s *Survey) trace(pins []int) trace {
	numbers := map[string]bool{}
	for _, i := range pins {
		numbers[versions.Number(s.Pins[i].Text)] = true
	}
	delete(numbers, "")
	var sites []site
	for _, f := range s.files.all {
		for _, number := range slices.Sorted(maps.Keys(numbers)) {
			sites = append(sites, f.sitesOf(number)...)
		}
	}
	t := trace{origin: map[int]site{}, users: map[site][]int{}}
	s.probe(sites, t)
	return t
}

// probe marks all the sites at once, since reading a helmfile may take seconds. If some mark does
// more than show up in a version, it takes them half by half.
func (s *Survey) probe(sites []site, t trace) {
	if len(sites) == 0 {
		return
	}
	marks := replacements{}
	for n, at := range sites {
		marks[at] = fmt.Sprintf("9%07d.0.0", n)
	}
	marked, err := s.reread(s.files.with(marks), s.source.Outputs.Closed())
	origin, users, certain := map[int]site{}, map[site][]int{}, err == nil
	for i, now := range marked {
		was := &s.Pins[i]
		explained := now.Text == was.Text && now.Chart == was.Chart
		if explained {
			continue
		}
		for at, mark := range marks {
			if len(sites) == 1 || strings.Contains(now.Text+" "+now.Chart, mark) {
				users[at], explained = append(users[at], i), true
			}
			if strings.Replace(now.Text, mark, at.text(), 1) == was.Text && now.Text != was.Text {
				origin[i] = at
			}
		}
		certain = certain && explained
	}
	if certain {
		maps.Copy(t.origin, origin)
		maps.Copy(t.users, users)
	} else if len(sites) > 1 {
		s.probe(sites[:len(sites)/2], t)
		s.probe(sites[len(sites)/2:], t)
	}
}
