package plan

import (
	"regexp"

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
	changes, generated := diff.IndexChanges(o.Changes), diff.IndexChanges(o.Generated)
	rules := MaskRules(o.Ref, o.Sensitive)
	for i, field := range fields {
		found := changes.Containing(field.Path)
		if !field.Generated || len(found) == 0 || !found[0].Path.Is(field.Path) {
			continue
		}
		masked, _ := secrets.Change(found[0], rules)
		from, fromIsText := masked.From.(string)
		to, toIsText := masked.To.(string)
		words, known := wordsOfChance(generated, field.Path)
		from, to = withoutWords(from, words), withoutWords(to, words)
		if fromIsText && toIsText && known && from != to {
			fields[i].From, fields[i].To = from, to
		}
	}
}

// wordsOfChance returns the words of a field that another draw does not give, if it is a text in each.
func wordsOfChance(generated diff.Index[diff.Change], at diff.Path) (_ sets.Set[string], known bool) {
	words := sets.New[string]()
	for _, change := range generated.Overlapping(at) {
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
