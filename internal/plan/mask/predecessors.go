package mask

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// predecessors finds what stood in an old text in the place of a new secret. It is most likely
// the old secret, of which nothing else may know any more.
func predecessors(old, text string, secrets []span) []span {
	if len(secrets) == 0 {
		return nil
	}
	var before corpus
	before.add(old)
	// trails holds what follows the new secrets on their lines, by what leads to them.
	trails := map[string]string{}
	for _, secret := range secrets {
		lead := text[strings.LastIndexByte(text[:secret.start], '\n')+1 : secret.start]
		trail, _, _ := strings.Cut(text[secret.end:], "\n")
		switch {
		case before.contains(text[secret.start:secret.end]):
		case secret == span{0, len(text)}:
			return []span{{0, len(old)}}
		case strings.TrimSpace(lead) != "" || strings.TrimSpace(trail) != "":
			if other, seen := trails[lead]; seen && other != trail {
				trail = ""
			}
			trails[lead] = trail
		}
	}
	var spans []span
	removed := removedLines(old, text)
	for lead, trail := range trails {
		i, _ := slices.BinarySearchFunc(removed, placedLine{text: lead}, byText)
		for ; i < len(removed) && strings.HasPrefix(removed[i].text, lead); i++ {
			if middle := strings.TrimSuffix(removed[i].text[len(lead):], trail); middle != "" {
				start := removed[i].start + len(lead)
				spans = append(spans, span{start, start + len(middle)})
			}
		}
	}
	return spans
}

// A placedLine is a line without its end, and where it starts in its text.
type placedLine struct {
	text  string
	start int
}

func byText(a, b placedLine) int { return strings.Compare(a.text, b.text) }

// removedLines returns those of an old text that the new one lacks, sorted by their text.
func removedLines(old, text string) (removed []placedLine) {
	kept := sets.New(strings.Split(text, "\n")...)
	var start int
	for content := range strings.SplitSeq(old, "\n") {
		if !kept.Has(content) {
			removed = append(removed, placedLine{content, start})
		}
		start += len(content) + 1
	}
	slices.SortFunc(removed, byText)
	return removed
}
