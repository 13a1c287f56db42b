package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// leakRandom makes every choice of one seed.
type leakRandom struct{ *rand.Rand }

func newLeakRandom(seed uint64) leakRandom { return leakRandom{rand.New(rand.NewPCG(seed, 0))} }

func (r leakRandom) between(low, high int) int { return low + r.IntN(high-low+1) }

func (r leakRandom) oneOf(choices ...string) string { return choices[r.IntN(len(choices))] }

func (r leakRandom) letter(alphabet string) string { return r.oneOf(strings.Split(alphabet, "")...) }

// The letters of an alphabet have the same size in UTF-8, so that swapping them keeps a text's layout.
const (
	leakRareLetters   = "jkqvwxz"
	leakCommonLetters = "abdefghilmnoprstuy"
	leakCapitals      = "GHJKLMNPQRSTVWXYZ"
	leakAccented      = "àâäçèéêëîïñôöùûü"
	leakCyrillic      = "бвгджзиклмнптфцчшщэюя"
	leakChinese       = "山川森海空雲雪風花鳥魚龍虎馬茶米"
	leakEmoji         = "🐙🦊🐢🦉🌵🍄🍋🥝🚲🎲"
	leakPunctuation   = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~&<>\"'\\"
)

// word alternates rare and common letters, which neither English nor hex does.
func (r leakRandom) word() string {
	var word strings.Builder
	for range r.between(2, 4) {
		word.WriteString(r.letter(leakRareLetters) + r.letter(leakCommonLetters))
	}
	return word.String()
}

// words joins words, each time with one of the separators.
func (r leakRandom) words(count int, separators ...string) string {
	text := r.word()
	for range count - 1 {
		text += r.oneOf(separators...) + r.word()
	}
	return text
}

// pattern takes one letter of each alphabet in turn, count times.
func (r leakRandom) pattern(count int, alphabets ...string) string {
	var text strings.Builder
	for range count {
		for _, alphabet := range alphabets {
			text.WriteString(r.letter(alphabet))
		}
	}
	return text.String()
}

// A leakShape draws secrets of one kind.
type leakShape func(leakRandom) string

var leakShapes = []leakShape{
	func(r leakRandom) string { return r.words(r.between(4, 8), " ") },
	func(r leakRandom) string { return r.words(5, `"`, `'`, `" `, ` '`, `\`, `: `, ` #`) },
	func(r leakRandom) string { return r.words(6, "\n", "\n  ", " ", "\t", "\n\n") + r.oneOf("", "\n") },
	func(r leakRandom) string { return r.words(5, "&", "<", ">", " & ", "<>") },
	func(r leakRandom) string { return r.words(r.between(30, 50), " ", " ", "-", "/") },
	func(r leakRandom) string { return r.pattern(8, leakRareLetters, leakCapitals, "0123456789") },
	func(r leakRandom) string { return r.pattern(15, leakPunctuation, leakPunctuation, leakRareLetters) },
	func(r leakRandom) string {
		return r.pattern(5, leakCyrillic, leakAccented, leakChinese, leakChinese+leakEmoji, leakRareLetters+"  ")
	},
}

// leakDecoy swaps each letter for another. What a chain makes of the decoy differs
// from what it makes of the secret only where the secret shows.
func leakDecoy(secret string) string {
	alphabets := []string{
		leakRareLetters, leakCommonLetters, leakCapitals, leakAccented, leakCyrillic, leakChinese, leakEmoji,
	}
	return strings.Map(func(letter rune) rune {
		for _, alphabet := range alphabets {
			letters := []rune(alphabet)
			if i := slices.Index(letters, letter); i >= 0 {
				return letters[(i+1)%len(letters)]
			}
		}
		return letter
	}, secret)
}

// A leakSource is a way for a secret to reach a chart.
type leakSource string

const (
	leakFromEnv          leakSource = "setSensitive with env"
	leakFromFile         leakSource = "setSensitive with file"
	leakFromPath         leakSource = "sensitivePaths"
	leakFromVariable     leakSource = "a sensitive variable"
	leakFromSecretKeyRef leakSource = "secretKeyRef"
	leakFromValuesFrom   leakSource = "valuesFrom"
	leakFromLookup       leakSource = "lookup"
)

var leakSources = []leakSource{
	leakFromEnv, leakFromFile, leakFromPath, leakFromVariable, leakFromSecretKeyRef, leakFromValuesFrom, leakFromLookup,
}

// A leakVersion is the time before the secrets are rotated, or after.
type leakVersion int

const (
	leakOriginal leakVersion = iota
	leakRotated
)

// A leakSecret is a value that must never be printed.
type leakSecret struct {
	// name is that of its key, file, variable or Secret. It does not look like a password's.
	name   string
	source leakSource
	// global says that subcharts see it too.
	global bool
	// texts is indexed by leakVersion.
	texts []string
}

// secrets draws two secrets for each source, with every shape among them.
func (r leakRandom) secrets() []*leakSecret {
	var secrets []*leakSecret
	for i, n := range r.Perm(2 * len(leakSources)) {
		shape := leakShapes[n%len(leakShapes)]
		secrets = append(secrets, &leakSecret{
			name:   fmt.Sprint("motto", i),
			source: leakSources[i/2],
			global: i%2 == 1,
			texts:  []string{shape(r), shape(r)},
		})
	}
	return secrets
}

func (s *leakSecret) path() string {
	if s.global {
		return "global." + s.name
	}
	return s.name
}

// value returns what a chart is given when the secret is text.
func (s *leakSecret) value(text string) string {
	if s.source == leakFromVariable {
		return "from " + text + " on"
	}
	return text
}

// expression reads the secret in a template. It also renders without a cluster, or with the key dropped.
func (s *leakSecret) expression() string {
	read := ".Values." + s.path()
	if s.source == leakFromLookup {
		read = fmt.Sprintf(`lookup "v1" "Secret" .Release.Namespace %q | dig "data" "entry" "" | b64dec`, s.name)
	}
	return read + ` | default "nothing-was-given"`
}
