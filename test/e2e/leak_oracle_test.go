package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// leakRunLength is how many characters of a secret in a row are a leak.
const leakRunLength = 8

// A leakNeedle is a text that no output may hold.
type leakNeedle struct {
	text    string
	secret  *leakSecret
	version leakVersion
	// chain made the text. It is nil for a run of the secret itself.
	chain *leakChain
}

// A leakOracle searches outputs for secrets. It shares no code with the plugin's masking.
type leakOracle struct {
	// needles is indexed by their first leakRunLength bytes.
	needles map[string][]*leakNeedle
	// searched caches search, since outputs repeat each other.
	searched map[string][]*leakNeedle
}

func newLeakOracle() *leakOracle {
	return &leakOracle{needles: map[string][]*leakNeedle{}, searched: map[string][]*leakNeedle{}}
}

// Texts are compared in two forms, so that neither case nor layout hides a secret.
// In neither is a run mostly white space.
func leakCollapse(text string) string {
	return strings.Join(strings.Fields(strings.ToLower(text)), " ")
}
func leakSqueeze(text string) string { return strings.ReplaceAll(leakCollapse(text), " ", "") }

func (o *leakOracle) add(needle *leakNeedle) {
	start := needle.text[:leakRunLength]
	o.needles[start] = append(o.needles[start], needle)
	clear(o.searched)
}

func (o *leakOracle) addSecret(secret *leakSecret) {
	for version, text := range secret.texts {
		for _, form := range slices.Compact([]string{leakCollapse(text), leakSqueeze(text)}) {
			for rest := []rune(form); len(rest) >= leakRunLength; rest = rest[1:] {
				o.add(&leakNeedle{text: string(rest[:leakRunLength]), secret: secret, version: leakVersion(version)})
			}
		}
	}
}

// addChain also catches results that no decoder can undo, such as base64 in capitals.
func (o *leakOracle) addChain(chain *leakChain) {
	for version, pieces := range chain.pieces {
		for _, piece := range pieces {
			o.add(&leakNeedle{text: piece, secret: chain.secret, version: leakVersion(version), chain: chain})
		}
	}
}

// search finds the needles in a text, as it is and after every sequence of decoders.
// The sequences end, since no decoder's result leads back to its input.
func (o *leakOracle) search(text string) []*leakNeedle {
	if found, done := o.searched[text]; done {
		return found
	}
	var found []*leakNeedle
	for _, form := range []string{leakCollapse(text), leakSqueeze(text)} {
		for rest := form; len(rest) >= leakRunLength; rest = rest[1:] {
			for _, needle := range o.needles[rest[:leakRunLength]] {
				if strings.HasPrefix(rest, needle.text) {
					found = append(found, needle)
				}
			}
		}
	}
	for _, decoded := range leakDecodings(text) {
		if decoded != text {
			found = append(found, o.search(decoded)...)
		}
	}
	seen := map[*leakNeedle]bool{}
	found = slices.DeleteFunc(found, func(needle *leakNeedle) bool {
		repeated := seen[needle]
		seen[needle] = true
		return repeated
	})
	o.searched[text] = slices.Clone(found)
	return found
}

// A leakFinding is a part of an output that holds needles.
type leakFinding struct {
	lines   string
	needles []*leakNeedle
}

// scan searches an output, and each string of it if it is JSON. A needle is reported once.
func (o *leakOracle) scan(output string) (findings []leakFinding) {
	reported := map[*leakNeedle]bool{}
	for _, excerpt := range leakExcerpts(output) {
		finding := leakFinding{lines: excerpt}
		for _, needle := range o.search(excerpt) {
			if !reported[needle] {
				reported[needle] = true
				finding.needles = append(finding.needles, needle)
			}
		}
		if finding.needles != nil {
			findings = append(findings, finding)
		}
	}
	return findings
}

// leakExcerpts returns single lines, and then overlapping groups for what is wrapped.
// Decoding a whole output in every order would take minutes.
func leakExcerpts(output string) []string {
	var lines, groups []string
	for _, text := range append(leakJSONStrings(output), output) {
		own := strings.Split(text, "\n")
		lines = append(lines, own...)
		for len(own) > 1 {
			count := leakGroupLength(own)
			groups = append(groups, strings.Join(own[:count], "\n"))
			own = own[count/2:]
		}
	}
	return append(lines, groups...)
}

// leakGroupLength counts the first lines that hold enough text for any needle, however short they are.
func leakGroupLength(lines []string) int {
	const fewestLines, fewestBytes = 4, 200
	count := 0
	for size := 0; count < len(lines) && (count < fewestLines || size < fewestBytes); count++ {
		size += len(leakSqueeze(lines[count]))
	}
	return count
}

func leakJSONStrings(output string) (texts []string) {
	for decoder := json.NewDecoder(strings.NewReader(output)); ; {
		token, err := decoder.Token()
		if err != nil {
			return texts
		}
		if text, ok := token.(string); ok {
			texts = append(texts, text)
		}
	}
}

// describe names the chain with the most pieces in the lines. Several may give the same text.
func (o *leakOracle) describe(f leakFinding) string {
	likeliest := f.needles[0]
	pieces := map[*leakChain]int{}
	for _, needle := range f.needles {
		if needle.chain == nil {
			continue
		}
		if pieces[needle.chain]++; pieces[needle.chain] > pieces[likeliest.chain] {
			likeliest = needle
		}
	}
	chain := "none matches"
	if likeliest.chain != nil {
		chain = likeliest.chain.String()
	}
	// A long line is shown from where the needle is.
	const step = 100
	lines := f.lines
	for len(lines) > 4*step && slices.Contains(o.search(lines[step:]), likeliest) {
		lines = lines[step:]
	}
	secret := likeliest.secret
	return fmt.Sprintf("  secret: %q, %s from %s\n  chain:  %s\n  found:  %q\n  line:   %.600q",
		secret.texts[likeliest.version], secret.name, secret.source, chain, likeliest.text, lines)
}

// TestLeakOracleUndoesEncodings gives the oracle only the secret, so the decoders must do the work.
func TestLeakOracleUndoesEncodings(t *testing.T) {
	t.Parallel()
	random := newLeakRandom(0)
	for _, secret := range random.secrets() {
		oracle := newLeakOracle()
		oracle.addSecret(secret)
		for _, last := range leakEncodings {
			chain := &leakChain{secret: secret, place: "no chart"}
			for range random.IntN(4) {
				chain.steps = append(chain.steps, random.oneOf(leakEncodings...))
			}
			chain.steps = append(chain.steps, last)
			text := secret.texts[leakOriginal]
			for input, want := range map[string]bool{text: true, leakDecoy(text): false} {
				result, err := chain.result(input)
				if err != nil {
					t.Fatal(err)
				}
				if got := oracle.scan(result) != nil; got != want {
					t.Errorf("%s: found %q in %q: %t, want %t", chain, text, result, got, want)
				}
			}
		}
	}
}
