package e2e

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage"
	"helm.sh/helm/v3/pkg/storage/driver"
)

func TestChanges(t *testing.T)   { runScripts(t, "changes", truthCommands()) }
func TestUnchanged(t *testing.T) { runScripts(t, "unchanged", truthCommands()) }
func TestRefusals(t *testing.T)  { runScripts(t, "refusals", truthCommands()) }
func TestSecrets(t *testing.T)   { runScripts(t, "secrets", truthCommands()) }

func truthCommands() commands {
	all := commands{
		"differs": planExiting("2"), "blocked": planExiting("3"),
		"actions": listing(actionsOf), "objects": listing(objectsOf), "hooks": listing(hooksOf),
		"findings": listing(findingsOf), "values": listing(valuesOf), "fields": assertFields,
		"live": assertLive, "remember": rememberLive, "hides": assertHidden,
		"record": editRecord, "noise": writeNoise, "notepad": saveAsNotepad,
	}
	maps.Copy(all, serverCommands())
	return all
}

// differs [ARGS...] and blocked [ARGS...] print a plan as JSON. It must have
// changes and no blocker, or a blocker.
func planExiting(code string) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		exits(ts, negated, append([]string{code, "release", "plan", "--detailed-exitcode", "-o", "json"}, args...))
	}
}

// printedRelease reads the JSON as a user's script would, without the product's types.
type printedRelease struct {
	Name, Action string
	Values       []printedField
	Objects      []printedObject
	Hooks        []struct{ Kind, Name, Event string }
	Findings     []struct {
		Code, Severity string
		Object         *printedObject
	}
}

type printedObject struct {
	Kind, Name, Action string
	Drift              bool
	Fields             []printedField
	AlsoDeletes        []printedObject
}

func (o printedObject) String() string { return o.Kind + "/" + o.Name }

type printedSides struct{ From, To any }

type printedField struct {
	printedSides
	Path, Manager               string
	Masked                      printedSides
	Drift, Generated, Sensitive bool
}

func (f printedField) String() string {
	text := fmt.Sprintf("%s: %v -> %v",
		f.Path, cmp.Or(f.From, f.Masked.From, "none"), cmp.Or(f.To, f.Masked.To, "none"))
	if f.Generated {
		text = f.Path + ", generated"
	}
	if (f.Sensitive || f.Generated) && (f.From != nil || f.To != nil) {
		text += ", with a from or a to"
	}
	if f.Drift {
		text += ", drift by " + cmp.Or(f.Manager, "unknown")
	}
	return text
}

// listing makes a command that compares its arguments, in any order, with all
// that list finds in the last plan. Without arguments, it must find nothing.
func listing(list func(printedRelease) []string) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, want []string) {
		usage(ts, !negated, "a list cannot be negated")
		var printed struct{ Releases []printedRelease }
		ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &printed))
		var got []string
		for _, r := range printed.Releases {
			got = append(got, list(r)...)
		}
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			ts.Fatalf("got %q, want %q", got, want)
		}
	}
}

// actions 'ACTION RELEASE'...
func actionsOf(r printedRelease) []string { return []string{r.Action + " " + r.Name} }

// objects 'ACTION KIND/NAME[, drift]'...
func objectsOf(r printedRelease) (lines []string) {
	for _, o := range r.Objects {
		line := o.Action + " " + o.String()
		if o.Drift {
			line += ", drift"
		}
		lines = append(lines, line)
	}
	return lines
}

// hooks 'EVENT KIND/NAME'...
func hooksOf(r printedRelease) (lines []string) {
	for _, h := range r.Hooks {
		lines = append(lines, h.Event+" "+h.Kind+"/"+h.Name)
	}
	return lines
}

// findings 'SEVERITY CODE[ KIND/NAME]'...
func findingsOf(r printedRelease) (lines []string) {
	for _, f := range r.Findings {
		line := f.Severity + " " + f.Code
		if f.Object != nil {
			line += " " + f.Object.String()
		}
		lines = append(lines, line)
	}
	// How many notes it takes to list what is unverified is a matter of wording.
	return slices.CompactFunc(lines, func(a, b string) bool { return a == "note unverified" && b == a })
}

// values 'PATH: FROM -> TO'...
func valuesOf(r printedRelease) []string { return describeFields(r.Values) }

// fields KIND/NAME 'PATH: FROM -> TO[, drift by MANAGER]'... or 'PATH, generated'...
func assertFields(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, len(args) >= 1, "fields KIND/NAME FIELD...")
	listing(func(r printedRelease) (lines []string) {
		for _, o := range r.Objects {
			if o.String() == args[0] {
				lines = append(lines, describeFields(o.Fields)...)
			}
		}
		return lines
	})(ts, negated, args[1:])
}

func describeFields(fields []printedField) (lines []string) {
	for _, f := range fields {
		lines = append(lines, f.String())
	}
	return lines
}

func readLive(ts *testscript.TestScript, object, path string) string {
	ts.Check(ts.Exec("kubectl", "get", object, "-o", "jsonpath="+path))
	return ts.ReadFile("stdout")
}

// [!] live KIND/NAME JSONPATH WANT asserts on an object in the cluster.
func assertLive(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, len(args) == 3, "live KIND/NAME JSONPATH WANT")
	switch got := readLive(ts, args[0], args[1]); {
	case negated && got == args[2]:
		ts.Fatalf("got %q, want something else", got)
	case !negated && got != args[2]:
		ts.Fatalf("got %q, want %q", got, args[2])
	}
}

// remember VARIABLE KIND/NAME JSONPATH keeps a part of a live object.
func rememberLive(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 3, "remember VARIABLE KIND/NAME JSONPATH")
	value := readLive(ts, args[1], args[2])
	if value == "" {
		ts.Fatalf("%s has nothing at %s", args[1], args[2])
	}
	ts.Setenv(args[0], value)
}

// hides SECRET... asserts that the last program printed none of the secrets,
// be it plain or at any offset within base64.
func assertHidden(ts *testscript.TestScript, negated bool, secrets []string) {
	usage(ts, !negated && len(secrets) > 0, "hides SECRET...")
	output := ts.ReadFile("stdout") + ts.ReadFile("stderr")
	for _, secret := range secrets {
		spellings := []string{secret}
		for offset := range 3 {
			rest := secret[offset:]
			spellings = append(spellings, base64.StdEncoding.EncodeToString([]byte(rest[:len(rest)/3*3])))
		}
		for _, spelling := range spellings {
			if strings.Contains(output, spelling) {
				ts.Fatalf("the output holds %s, as %s", secret, spelling)
			}
		}
	}
}

// record RELEASE status STATUS MINUTES leaves the last revision as a run that
// died that long ago would have. record RELEASE manifest OLD NEW leaves it as a
// run against an older cluster would have.
func editRecord(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 4 && (args[1] == "status" || args[1] == "manifest"),
		"record RELEASE status STATUS MINUTES | record RELEASE manifest OLD NEW")
	records := storage.Init(driver.NewSecrets(cluster.Client.CoreV1().Secrets(ts.Getenv("NS"))))
	last, err := records.Last(args[0])
	ts.Check(err)
	if args[1] == "manifest" {
		last.Manifest = strings.ReplaceAll(last.Manifest, args[2], args[3])
	} else {
		minutes, err := strconv.Atoi(args[3])
		ts.Check(err)
		last.Info.Status = release.Status(args[2])
		last.Info.LastDeployed.Time = time.Now().Add(-time.Duration(minutes) * time.Minute)
	}
	ts.Check(records.Update(last))
}

// noise FILE KIB writes bytes that do not compress.
func writeNoise(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 2, "noise FILE KIB")
	size, err := strconv.ParseInt(args[1], 10, 64)
	ts.Check(err)
	content, err := io.ReadAll(io.LimitReader(rand.NewChaCha8([32]byte{}), size<<10))
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), content, 0o600))
}

// notepad FILE saves a file again, with a byte order mark and CRLF.
func saveAsNotepad(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 1, "notepad FILE")
	content := "\uFEFF" + strings.ReplaceAll(ts.ReadFile(args[0]), "\n", "\r\n")
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(content), 0o600))
}
