package e2e

import (
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// An oracleException is a way in which we differ from the Helm programs on purpose.
type oracleException struct {
	name string
	// helm is the one Helm that it is about, or 0 for both.
	helm int
	// paths is a regular expression for where it may show.
	paths   string
	excuses func(r *oracleRun, d oracleDifference) bool
}

// oracleExceptions are all the differences that the test allows, beside that of valuesFor.
var oracleExceptions = []oracleException{
	{"the stored chart carries our stamp", 0, `^record\.chart\.annotations\.kubectl-release/revision$`, isOnlyOurs},
	{"and who applied it", 0, `^record\.chart\.annotations\.kubectl-release/applied-by$`, isOnlyOurs},
	{"a rollback records only its own runs of hooks", 0, `^record\.hooks.*\.last_run\.phase$`, isRunBeforeRollback},
	{"an upgrade creates a CRD that is new in crds/", 0, `CustomResourceDefinition/gadgets\.`, isNewCRD},
	{"a key that leaves stringData leaves the Secret", 0, `^Secret/.*\.data\.`, isDroppedFromSecret},
	{"a pod's account goes when the chart drops it", 0, `^[A-Z].*\.serviceAccount(Name)?$`, isDroppedAccount},
	{"a null may leave an empty value or none", 0, `^[A-Z]`, isWhatANullLeft},
	{"a patch does not round a large number", 3, `^(plan of Helm's\.)?Widget/`, isRoundedByHelm},
	{"a list's items are validated as any object is", 0, `^outcome$`,
		isRefusedFor(`error validating data: (unknown object type "nil"|.*unknown field|invalid object to validate)`)},
	{"an uninstall keeps a list's item that asks for it", 0, `^[A-Z]\w+/[^.]+$`, isKeptItem},
	{"a rollback adopts what the release kept", 3, `^outcome$`, isRefusedForKept},
	{"a key of the values may be null", 0, `^outcome$`, isRefusedFor(`unsupported map key of type: %!s\(<nil>\)`)},

	// We apply on the client, and Helm 4 on the server.
	{"one new object that is made twice is blocked", 4, `^outcome$`, isBlockedAsDuplicate},
	{"an unknown field is a warning", 4, `^outcome$`, isRefusedFor("field not declared in schema")},
	{"an emptied map does not become null", 4, `^Widget/`, isEmptiedMap},
	{"a map that becomes null loses its defaults too", 4, `^Widget/.*\.typed\.defaulted$`, isDefaultInNull},
	{"a null clears a default of the server", 4, `^outcome$`, isRefusedFor(`rollingUpdate: (Forbidden|Invalid)`)},
	{"a null that the schema does not allow is dropped", 4, `^outcome$`, isRefusedFor(`Invalid value: "null"`)},

	// We render as the versions in go.mod do, and the programs are older.
	{"nested nulls stay in the values", 3, `^(record|ConfigMap/app|Widget/.*\.values)`, isOnlyOurNull},
	{"toToml writes a large number with an exponent", 3, `^(record|ConfigMap).*\.function$`, isRespeltNumber},
	{"blank lines stay before a separator", 4, `^[A-Z].*\.(last|note)$`, hasMoreBlanks},
	{"documents are cut at every separator", 4, `^record\..*manifest$`, isCutDifferently},
}

func (e oracleException) covers(r *oracleRun, d oracleDifference) bool {
	return (e.helm == 0 || e.helm == r.helm) && regexp.MustCompile(e.paths).MatchString(d.path) && e.excuses(r, d)
}

// valuesFor returns the flags that give Helm the values files. We read every document of
// such a file, and Helm 3 only the first, so it gets a file for each.
func (s *oracleSide) valuesFor(helm int, files map[string]string) (flags []string) {
	for _, name := range oracleValuesFiles {
		documents := []string{files[name]}
		if helm == 3 {
			documents = strings.SplitAfter(files[name], "\n---\n")
		}
		for i, text := range documents {
			part := fmt.Sprint(i, "-", name)
			s.write(part, text)
			flags = append(flags, "--values", part)
		}
	}
	return flags
}

func isOnlyOurs(_ *oracleRun, d oracleDifference) bool { return d.helm == absent{} }

func isRunBeforeRollback(r *oracleRun, d oracleDifference) bool {
	return r.step == oracleRollback && d.ours == ""
}

func isNewCRD(r *oracleRun, d oracleDifference) bool { return r.number > 1 && d.helm == absent{} }

func isOnlyOurNull(_ *oracleRun, d oracleDifference) bool { return d.helm == absent{} && d.ours == nil }

// isWhatANullLeft reports whether the chart has null there, and neither side a value. Helm has no one
// answer: a creation and Helm 4's apply store the empty value, and Helm 3's patch removes the key.
func isWhatANullLeft(r *oracleRun, d oracleDifference) bool {
	isEmpty := func(value any) bool { return slices.Contains([]string{"nothing", "null", `""`, `"0"`}, spell(value)) }
	return r.wasNull(d.path) && isEmpty(d.helm) && isEmpty(d.ours)
}

// wasNull reports whether the chart has null at a path, or had when it last held the object.
func (r *oracleRun) wasNull(path string) bool {
	object, _, _ := strings.Cut(path, ".")
	if r.helms.rendered(object+".kind") != (absent{}) {
		r.nulls[path] = r.helms.rendered(path) == nil
	}
	return r.nulls[path]
}

// isKeptItem reports whether Helm has uninstalled an object that is marked to be kept.
// It looks for the mark on a document alone, and not on a list's items.
func isKeptItem(r *oracleRun, d oracleDifference) bool {
	return r.step == oracleUninstall && d.helm == absent{} && isMarkedKept(d.ours)
}

var oracleUnrecorded = regexp.MustCompile(`no (\w+) with the name "(.+)" found`)

// isRefusedForKept reports whether Helm's rollback has met an object that left the chart and was kept.
func isRefusedForKept(r *oracleRun, d oracleDifference) bool {
	named := oracleUnrecorded.FindStringSubmatch(fmt.Sprint(d.helm))
	return r.step == oracleRollback && d.ours == "done" && named != nil && isMarkedKept(r.helmState[named[1]+"/"+named[2]])
}

func isMarkedKept(object any) bool {
	fields, _ := object.(map[string]any)
	return release.Text(fields, "metadata", "annotations", "helm.sh/resource-policy") == "keep"
}

// isDefaultInNull reports whether Helm has left the server's default in a map that the chart made null.
func isDefaultInNull(r *oracleRun, d oracleDifference) bool {
	return d.helm == "plain" && d.ours == absent{} && r.wasNull(strings.TrimSuffix(d.path, ".defaulted"))
}

// isDroppedAccount reports whether the server has put back, from its older twin, a field that Helm removed.
func isDroppedAccount(r *oracleRun, d oracleDifference) bool {
	wanted := r.helms.rendered(strings.TrimSuffix(d.path, "Name") + "Name")
	return d.ours == absent{} && (wanted == absent{} || wanted == "")
}

func isRoundedByHelm(_ *oracleRun, d oracleDifference) bool {
	if strings.HasPrefix(d.path, "plan") { // It is drift, and a reader of floats sees no change.
		from, to, _ := strings.Cut(fmt.Sprint(d.ours), " -> ")
		return from == to && strings.Contains(to, "9007199254740992")
	}
	return spell(d.helm) == "9007199254740992" && spell(d.ours) == "9007199254740993"
}

func isRefusedFor(reason string) func(*oracleRun, oracleDifference) bool {
	return func(_ *oracleRun, d oracleDifference) bool {
		return d.ours == "done" && regexp.MustCompile(reason).MatchString(fmt.Sprint(d.helm))
	}
}

func isBlockedAsDuplicate(r *oracleRun, d oracleDifference) bool {
	return r.step == flawedTwice && strings.Contains(fmt.Sprint(d.ours), "blocker duplicate-object")
}

func isEmptiedMap(_ *oracleRun, d oracleDifference) bool {
	fields, isMap := d.ours.(map[string]any)
	hasValue := slices.ContainsFunc(slices.Collect(maps.Values(fields)), func(value any) bool { return value != nil })
	return d.helm == nil && isMap && !hasValue
}

var oracleExponent = regexp.MustCompile(`[\d.]+e[+-]\d+`)

func isRespeltNumber(_ *oracleRun, d oracleDifference) bool {
	return d.helm == oracleExponent.ReplaceAllStringFunc(fmt.Sprint(d.ours), func(text string) string {
		number, _ := strconv.ParseFloat(text, 64)
		if number < 1 {
			return strconv.FormatFloat(number, 'f', -1, 64)
		}
		return strconv.FormatFloat(number, 'f', 1, 64)
	})
}

var oracleSeparator = regexp.MustCompile(`(?m)(\s*^---)+\s*`)

// isCutDifferently reports whether two manifests differ only in separators, the white
// space around them, and documents that hold nothing else.
func isCutDifferently(_ *oracleRun, d oracleDifference) bool {
	contents := func(manifest any) []string {
		text := strings.TrimSpace(oracleSeparator.ReplaceAllString(fmt.Sprint(manifest), "\n"))
		isOnlyItsSource := func(document string) bool { return !strings.Contains(document, "\n") }
		return slices.DeleteFunc(strings.Split("\n"+text, "\n# Source: app/"), isOnlyItsSource)
	}
	return slices.Equal(contents(d.helm), contents(d.ours))
}

// hasMoreBlanks reports whether our text goes on with white space where Helm's ends.
func hasMoreBlanks(_ *oracleRun, d oracleDifference) bool {
	read := func(value any) string {
		text, _ := value.(string)
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && strings.Contains(d.path, ".data.") {
			return string(decoded)
		}
		return text
	}
	const blanks = " \r\n"
	helm, ours := read(d.helm), read(d.ours)
	return len(ours) > len(helm) && strings.TrimRight(ours, blanks) == strings.TrimRight(helm, blanks)
}

// isDroppedFromSecret reports whether Helm has left a key that the chart no longer has.
func isDroppedFromSecret(r *oracleRun, d oracleDifference) bool {
	name, key, _ := strings.Cut(d.path, ".data.")
	isMissing := func(field string) bool { return r.helms.rendered(name+field+key) == absent{} }
	return d.ours == absent{} && isMissing(".data.") && isMissing(".stringData.")
}
