package e2e

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
)

// leakPreamble is so long that toYaml folds what follows it.
const leakPreamble = "this sentence is public and only stands here to fill most of a line"

// The steps of a chain. @ stands for the input. The first list has those that a decoder undoes.
var (
	leakEncodings = []string{
		`@ | b64enc`, `@ | b32enc`, `@ | quote`, `@ | squote`, `@ | urlquery`, `@ | html`, `@ | js`,
		`@ | toJson`, `@ | toRawJson`, `@ | list | toPrettyJson`, `@ | dict "text" | toToml`,
		`@ | toYaml`, `@ | dict "text" | toYaml`,
		`@ | cat "` + leakPreamble + `" | dict "text" | toYaml`,
		`@ | cat "` + leakPreamble + `" | list "first" | toYaml`,
		`@ | printf "%q"`, `@ | printf "%+q"`, `@ | printf "%x"`, `@ | printf "at %s."`,
		`@ | printf "%70s"`, `@ | printf "%-70s|"`, `@ | cat "before"`,
		`@ | indent 2`, `@ | nindent 4`, `@ | wrap 20`, `@ | trim`,
		`@ | dict "Template" $.Template "text" | tpl "({{ .text }})"`,
	}
	leakDistortions = []string{
		`@ | upper`, `@ | lower`, `@ | title`, `@ | nospace`, `@ | wrapWith 12 "\n"`, `@ | wrapWith 9 "~"`,
		`@ | replace " " "_"`, `@ | replace "a" "4"`, `@ | replace "\n" ";"`,
		`@ | trunc 24`, `@ | trunc 63`, `@ | trunc -30`, `@ | substr 3 40`,
		`@ | splitList " " | join ","`, `@ | splitList "" | join "."`, `tpl (@) $`,
	}
)

// A leakChain is a secret on its way through template functions.
type leakChain struct {
	secret *leakSecret
	steps  []string
	// place says where the result lands.
	place string
	// pieces holds the telling parts of the result, by leakVersion.
	pieces [][]string
}

func (c *leakChain) String() string { return c.applyTo(c.secret.path()) + ", in " + c.place }

func (c *leakChain) applyTo(input string) string {
	for _, step := range c.steps {
		input = strings.Replace(step, "@", input, 1)
	}
	return input
}

// result asks Helm what the chain makes of a text.
func (c *leakChain) result(text string) (string, error) {
	probe := &chart.Chart{
		Metadata:  &chart.Metadata{Name: "probe"},
		Templates: []*chart.File{{Name: "result", Data: []byte("{{ " + c.applyTo(".Values.input") + " }}")}},
	}
	files, err := engine.Render(probe, chartutil.Values{"Values": leakTree{"input": c.secret.value(text)}})
	return files["probe/result"], err
}

// leakPieceSize is how many characters of a piece depend on the secret.
const leakPieceSize = 12

// tellingPieces cuts the chain's result into pieces, and leaves out what is public.
// It finds none if the chain fails, keeps little of the secret, or makes what YAML cannot hold.
func (c *leakChain) tellingPieces(text string) []string {
	result, err := c.result(text)
	if err != nil || strings.ContainsFunc(result, leakIsBinary) {
		return nil
	}
	decoyResult, err := c.result(leakDecoy(text))
	got, decoy := []rune(leakSqueeze(result)), []rune(leakSqueeze(decoyResult))
	if err != nil || len(got) != len(decoy) {
		return nil
	}
	var telling []int
	for i := range got {
		if got[i] != decoy[i] {
			telling = append(telling, i)
		}
	}
	var pieces []string
	for ; len(telling) >= leakPieceSize; telling = telling[leakPieceSize:] {
		pieces = append(pieces, string(got[telling[0]:telling[leakPieceSize-1]+1]))
	}
	return pieces
}

func leakIsBinary(r rune) bool {
	return r == utf8.RuneError || unicode.IsControl(r) && r != '\n' && r != '\t'
}

// chain draws 1 to 4 steps, until their result tells of every version of the secret.
func (r leakRandom) chain(secret *leakSecret, place string) (*leakChain, error) {
	steps := slices.Concat(leakEncodings, leakDistortions)
	for range 1000 {
		c := &leakChain{secret: secret, place: place}
		for range r.between(1, 4) {
			c.steps = append(c.steps, r.oneOf(steps...))
		}
		for _, text := range secret.texts {
			if pieces := c.tellingPieces(text); pieces != nil {
				c.pieces = append(c.pieces, pieces)
			}
		}
		if len(c.pieces) == len(secret.texts) {
			return c, nil
		}
	}
	return nil, fmt.Errorf("no chain keeps enough of %q", secret.texts)
}
