package impact

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// skipsVerification matches the settings by which most programs trust any certificate: as a key that is true,
// or as a flag that is given no other value.
var skipsVerification = regexp.MustCompile(`(?i)^[^#]*?(--?|\b|_)(insecure[_-]?skip[_-]?(?:tls[_-]?)?verify|` +
	`skip[_-]?(?:tls|ssl)[_-]?verify|tls[_-]?skip[_-]?verify|kubelet-insecure-tls)(?:["']?\s*[:=]\s*["']?true\b|\s*$)`)

// verification reports the objects that get more such settings, in a field, an argument or a configuration file.
func (a *analysis) verification() {
	weight := gain
	if a.Install {
		weight = minor
	}
	for _, p := range a.pairs {
		toldElsewhere := p.Is("apiregistration.k8s.io", "APIService")
		if toldElsewhere || p.IsCRD() || p.Is("", "Secret") || !p.differs("spec") && !p.differs("data") {
			continue
		}
		was, is := unverifiedIn(p.on[before]), unverifiedIn(p.on[after])
		if len(is) <= len(was) {
			continue
		}
		first := append(beyond(is, was), is...)[0]
		a.say(statement{Exposure, weight, "turns", "off a check of TLS certificates, by " + first.text}, p, first.path)
	}
}

// unverifiedIn returns each such setting of an object, by its name.
func unverifiedIn(v version) (found []fact) {
	for _, part := range []node{v.at("spec"), v.at("data")} {
		diff.Walk(part.path, part.value, func(path diff.Path, scalar any) {
			text, _ := scalar.(string)
			if (node{value: scalar}).isTrue() {
				text = nameAt(path) + ": true"
			}
			for line := range strings.Lines(text) {
				// Most lines are spared the expression, since a dashboard has thousands.
				if lower := strings.ToLower(line); !strings.Contains(lower, "skip") && !strings.Contains(lower, "insecure") {
					continue
				}
				if match := skipsVerification.FindStringSubmatch(line); match != nil {
					found = append(found, fact{match[2], path})
				}
			}
		})
	}
	// The walk has no order, and the same world must give the same plan.
	slices.SortStableFunc(found, func(x, y fact) int { return strings.Compare(x.path.String(), y.path.String()) })
	return found
}

// nameAt returns a field's name, or for the value of an environment variable the variable's.
func nameAt(path diff.Path) string {
	if n := len(path); n > 1 && path[n-1].Field == "value" && path[n-2].Name != "" {
		return path[n-2].Name
	}
	return path.LastField()
}
