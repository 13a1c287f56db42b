package e2e

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"maps"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

// The generated files are written as they will look, with four additions:
//
//	«a•b•c»   is one of a, b and c;
//	@name     is one of the texts of that rule, indented as its line is;
//	#id       is a word that differs from place to place, and is the same in every version;
//	key: x ?  is a line that may be missing, together with what is indented below it.
//
// A file that comes out empty is left out.
var (
	oracleChoice    = regexp.MustCompile(`«([^«»]*)»`)
	oracleRuleName  = regexp.MustCompile(`@\w+`)
	oracleLineStart = regexp.MustCompile(`\n([^\n])`)
)

// oracleRules holds the texts that a name may stand for.
type oracleRules map[string][]string

// An oracleVersion is one in a seed's sequence of charts and values. It makes most
// choices as the version before it did, so objects and fields come, change and go.
type oracleVersion struct {
	seed         uint64
	helm, number int
}

// roll returns a number below n, for the choice at a place in the grammar.
func (v oracleVersion) roll(place string, n int) int {
	const rolledAnewOneIn = 4
	for number := v.number; ; number-- {
		sum := sha256.Sum256(fmt.Appendf(nil, "%d %d %s", v.seed, number, place))
		if number == 1 || sum[0]%rolledAnewOneIn == 0 {
			return int(binary.BigEndian.Uint32(sum[1:]) % uint32(n))
		}
	}
}

// files returns the version's chart, in the folder app, and the user's values.
func (v oracleVersion) files() map[string]string {
	rules := oracleRules{"@function": oracleFunctions[v.helm]}
	maps.Copy(rules, oracleYAMLRules)
	maps.Copy(rules, oracleValueRules)
	maps.Copy(rules, oracleObjectRules)

	files := map[string]string{}
	add := func(folder, archive string) {
		for _, file := range txtar.Parse([]byte(archive)).Files {
			name := folder + file.Name
			if text := v.expand(rules, name, string(file.Data)); strings.TrimSpace(text) != "" {
				files[name] = text
			}
		}
	}
	add("", oracleCharts+oracleValues+oracleObjects)
	for _, folder := range []string{"app/", "app/charts/db/", "app/charts/db/charts/disk/", "app/charts/web/"} {
		add(folder, oracleEveryChart)
	}
	return files
}

func (v oracleVersion) expand(rules oracleRules, place, text string) string {
	const missingOneIn = 3
	var expanded []string
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		place := fmt.Sprint(place, ":", i)
		line, optional := strings.CutSuffix(lines[i], " ?")
		if !optional || v.roll(place, missingOneIn) > 0 {
			expanded = append(expanded, v.expandLine(rules, place, line))
			continue
		}
		for i+1 < len(lines) && len(indentOf(lines[i+1])) > len(indentOf(line)) {
			i++
		}
	}
	return strings.Join(expanded, "\n")
}

func (v oracleVersion) expandLine(rules oracleRules, place, line string) string {
	line = strings.ReplaceAll(line, "#id", fmt.Sprintf("x%08x", crc32.ChecksumIEEE([]byte(place))))
	pick := func(texts []string) string {
		place += "'"
		return texts[v.roll(place, len(texts))]
	}
	for oracleChoice.MatchString(line) { // From the inside out.
		line = oracleChoice.ReplaceAllStringFunc(line, func(choice string) string {
			return pick(strings.Split(strings.Trim(choice, "«»"), "•"))
		})
	}
	return oracleRuleName.ReplaceAllStringFunc(line, func(name string) string {
		text := pick(rules[name])
		return oracleLineStart.ReplaceAllString(v.expand(rules, place+name, text), "\n"+indentOf(line)+"$1")
	})
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " "))] }
