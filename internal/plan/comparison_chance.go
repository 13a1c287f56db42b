package plan

import (
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
)

var (
	// chanceWord takes a date or a time as one word, since a part of it may agree by accident.
	chanceWord   = regexp.MustCompile(`\d+(?:[-:./T]\d+)+|[\pL\pN]+`)
	generatedRun = regexp.MustCompile(`\(generated\)(?:[^\pL\pN\n]*?\(generated\))+`)
)

// showBesideChance narrows what is hidden of a text that changes between two renders to its generated
// words. Those are no difference, and the real one may be on the same line.
func showBesideChance(fields []Field, o *ObjectFacts, secrets *mask.Set) {
	for i, field := range fields {
		n := slices.IndexFunc(o.Changes, func(change diff.Change) bool { return change.Path.Is(field.Path) })
		if !field.Generated || n < 0 {
			continue
		}
		masked, _ := secrets.Change(o.Changes[n], MaskRules(o.Ref, o.Sensitive))
		from, fromIsText := masked.From.(string)
		to, toIsText := masked.To.(string)
		words, known := wordsOfChance(o.Generated, field.Path)
		from, to = withoutWords(from, words), withoutWords(to, words)
		if fromIsText && toIsText && known && from != to {
			fields[i].From, fields[i].To = from, to
		}
	}
}

// wordsOfChance returns the words of a field that another draw does not give, if it is a text in each.
func wordsOfChance(generated []diff.Change, at diff.Path) (_ sets.Set[string], known bool) {
	words := sets.New[string]()
	for _, change := range generated {
		if !change.Path.Overlaps(at) {
			continue
		}
		drawn, isText := change.From.(string)
		other, _ := change.To.(string)
		if !isText || !change.Path.Is(at) {
			return nil, false
		}
		own := sets.New(chanceWord.FindAllString(drawn, -1)...)
		words = words.Union(own.Delete(chanceWord.FindAllString(other, -1)...))
	}
	return words, len(words) > 0
}

func withoutWords(text string, words sets.Set[string]) string {
	text = chanceWord.ReplaceAllStringFunc(text, func(word string) string {
		if words.Has(word) {
			return GeneratedText
		}
		return word
	})
	return generatedRun.ReplaceAllString(text, GeneratedText)
}
