package pins

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

// Every version in these files is the same, and so is much else. The generator knows which one is in force.
func TestAnyManifestKeepsAllButTheVersion(t *testing.T) {
	parent := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		pick := func(what string, of ...string) string { return rapid.SampledFrom(of).Draw(t, what) }
		var origins, names []string
		for i := range rapid.IntRange(1, 4).Draw(t, "releases") {
			origins = append(origins, pick("origin", fmt.Sprint("own", i), "defaults", "variable", "file", "anchor"))
			if i == 0 || rapid.Bool().Draw(t, "asked") {
				names = append(names, fmt.Sprint("r", i))
			}
		}
		moves := map[string]bool{}
		for i, origin := range origins {
			all, seen := moves[origin]
			moves[origin] = (all || !seen) && slices.Contains(names, fmt.Sprint("r", i))
		}
		version := func(origin string) string {
			number := "1.2.3"
			if moves[origin] {
				number = "«1.2.3→10.20.30-rc.1»"
			}
			return fmt.Sprintf(pick("spelling", "%s", `"%s"`, "'^%s'", "!!str v%s", "~%s", `">= %s"`), number)
		}
		comment := func() string { return pick("comment", "", " # 1.2.3", "\t# größer als 1.2.3 🚀", "  ") + "\n" }

		text := "x-v: &v " + version("anchor") + comment() + "varFiles: [vars.yaml]\n" +
			"vars: {é: 1.2.3, variable: " + version("variable") + "}" + comment() +
			"defaults:\n  version: " + version("defaults") + comment() + "environments: {prod: }\nreleases:\n"
		for i, origin := range origins {
			keys := []string{fmt.Sprint("name: r", i), "chart: corp/app", "values: {'名前 😀': 1.2.3}"}
			switch origin {
			case "defaults":
			case "anchor":
				keys = append(keys, "version: *v ")
			case "variable", "file":
				keys = append(keys, "version: '${var."+origin+"}'")
			default:
				keys = append(keys, "version: "+version(origin))
			}
			if keys = rapid.Permutation(keys).Draw(t, "order"); rapid.Bool().Draw(t, "flow") {
				text += "- {" + strings.Join(keys, ", ") + "}" + comment()
			} else {
				text += "- " + strings.Join(keys, comment()+"  ") + "\n"
			}
		}
		files := folder{"release.yaml": text, "vars.yaml": "variable: 1.2.3\nfile: " + version("file")}
		lineEnd, encoding := pick("line end", "\n", "\r\n", "\r"), pick("encoding", "UTF-8", "BOM", "LE", "BE")
		save := func(text string) string {
			text = strings.ReplaceAll(text, "\n", lineEnd)
			switch encoding {
			case "BOM":
				return "\ufeff" + text
			case "LE", "BE":
				text, _ = unicode.UTF16(unicode.Endianness(encoding == "LE"), unicode.UseBOM).NewEncoder().String(text)
			}
			return text
		}

		dir, err := os.MkdirTemp(parent, "") //nolint:usetesting // rapid's T has no TempDir.
		must(t, err)
		d := draft(t, files.before().mapped(save).survey(t, dir), "", strings.Join(names, " "), "10.20.30-rc.1")
		must(t, d.Write())
		files.after().mapped(save).check(t, dir)
		for i, origin := range origins {
			if want := slices.Contains(names, fmt.Sprint("r", i)) && !moves[origin]; want != (d.Refused[i] != nil) {
				t.Fatalf("r%d: the refusal is %v", i, d.Refused[i])
			}
		}
	})
}
