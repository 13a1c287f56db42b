package pins

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/source"
	"github.com/kubectlrelease/kubectl-release/internal/versions"
)

// A folder holds files by name. «old→new» in one stands for text that an edit is to change so.
type folder map[string]string

var change = regexp.MustCompile("«(.*?)→(.*?)»")

func (f folder) before() folder {
	return f.mapped(func(s string) string { return change.ReplaceAllString(s, "$1") })
}
func (f folder) after() folder {
	return f.mapped(func(s string) string { return change.ReplaceAllString(s, "$2") })
}

func (f folder) mapped(convert func(string) string) folder {
	converted := folder{}
	for name, content := range f {
		converted[name] = convert(content)
	}
	return converted
}

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f folder) survey(t rapid.TB, dir string) *Survey {
	t.Helper()
	for name, content := range f {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	s, err := Read(source.Source{Files: []string{dir}, Host: source.Host{
		Secrets: &mask.Set{}, Warn: func(string) {},
		CurrentContext: func() string { return "" }, DefaultNamespace: func(string) string { return "shop" },
	}})
	must(t, err)
	return s
}

func (f folder) check(t rapid.TB, dir string) {
	t.Helper()
	for name, want := range f {
		if got, err := os.ReadFile(filepath.Join(dir, name)); err != nil || string(got) != want {
			t.Fatalf("%s: %v\ngot  %q\nwant %q", name, err, got, want)
		}
	}
}

// draft moves some releases of an environment to a version. They follow in the others, from the base.
func draft(t rapid.TB, s *Survey, environment, names, to string) *Draft {
	t.Helper()
	wishes := map[int]string{}
	for i, p := range s.Pins {
		if p.Environment == cmp.Or(environment, s.Base) && slices.Contains(strings.Fields(names), p.Release.Name) {
			wishes[i], _ = versions.Rewrite(p.Text, to, false)
		}
	}
	if len(wishes) == 0 {
		t.Fatalf("there is no %s among %v", names, s.Pins)
	}
	d, err := s.Draft(wishes, func(leader, other int) bool { return environment == "" && s.Same(leader, other) })
	must(t, err)
	return d
}

func TestOnlyTheVersionInForceChanges(t *testing.T) {
	const v, web, db = "«1.2.3→1.10.0»", "name: web, chart: corp/web", "name: db, chart: corp/db"
	const manifest, helmfile, template = "release.yaml", "helmfile.yaml", "helmfile.yaml.gotmpl"
	t.Setenv("WEB_VERSION", "1.2.3")
	for name, c := range map[string]struct {
		files                       folder
		environment, names, refusal string
	}{
		"beside its likes": {files: folder{manifest: "# 1.2.3\nreleases: [{" + db + ", version: 1.2.3}, " +
			"{" + web + ", values: {größe: 1.2.3, 1.2.3: é}, version: '" + v + "'}] # 1.2.3"}},
		"a block scalar": {files: folder{
			manifest: "releases:\n- name: web\n  chart: corp/web\n  version: >-\n    ^" + v + "\n"}},
		"a short range among numbers": {files: folder{manifest: "defaults: {maxHistory: 0}\n" +
			"releases: [{" + web + ", maxHistory: 0, version: ^«0→1», labels: {a: 0}}, {name: db-0, chart: corp/db}]"}},
		"defaults that others override": {files: folder{manifest: "defaults: {version: " + v + "}\n" +
			"releases: [{" + web + "}, {" + db + ", version: 1.2.3}, {name: old, state: absent}]"}},
		"an environment": {environment: "prod", files: folder{manifest: "releases: [{" + web + ", version: 1.2.3}]\n" +
			"environments: {prod: {releases: {web: {version: " + v + "}}}}"}},
		"an environment that renames": {files: folder{manifest: "environments: {prod: {defaults: {namespace: prod}}}\n" +
			"releases: [{name: web, chart: corp/web, version: " + v + "}, {" + db + "}]"}},
		"a chain of variables": {files: folder{
			manifest:    "varFiles: [vars.yaml]\nvars: {b: 'v${var.a}'}\nreleases: [{" + web + ", version: '${var.b}'}]",
			"vars.yaml": "a: 1.2.3\n---\na: " + v + "\n"}},
		"a file that is the version": {files: folder{
			manifest: "vars: {a: {file: VERSION}}\nreleases: [{" + web + ", version: '${var.a}'}]", "VERSION": v}},
		"a variable that all ask for": {names: "web db", files: folder{manifest: "vars: {a: " + v + "}\n" +
			"releases: [{" + web + ", version: '${var.a}'}, {" + db + ", version: '~${var.a}'}]"}},
		"an anchor": {files: folder{manifest: "x-web: &web {version: &v !!str " + v + "}\n" +
			"releases: [{<<: *web, " + web + "}]"}},
		"a helmfile": {files: folder{
			helmfile: "templates: {t: {version: " + v + "}}\nreleases: [{" + web + ", inherit: [{template: t}]}]"}},
		"a template": {files: folder{template: "{{ $v := env \"NONE\" | default \"" + v + "\" }}\nreleases:\n" +
			"{{ range list \"web\" }}\n- {name: {{ . }}, chart: corp/web, version: {{ $v }} }\n{{ end }}\n"}},
		"state values": {environment: "prod", files: folder{"prod.yaml": "db: 1.2.3\nweb: " + v + "\n",
			template: "environments: {prod: {values: [prod.yaml]}}\n---\n" +
				"releases: [{" + web + ", version: {{ .Values.web }} }]"}},

		"a shared default": {refusal: "release.yaml:1 gives other", files: folder{
			manifest: "defaults: {version: 1.2.3}\nreleases: [{" + web + "}, {" + db + "}]"}},
		"an anchor of a disabled release": {refusal: "gives other", files: folder{
			manifest: "releases: [{" + web + ", version: &v 1.2.3}, {" + db + ", version: *v, enabled: false}]"}},
		"a variable of another environment's release": {refusal: "gives other", files: folder{
			manifest: "vars: {a: 1.2.3}\nreleases: [{" + web + ", version: '${var.a}'}]\n" +
				"environments: {prod: {releases: {db: {chart: corp/db, version: '${var.a}'}}}}"}},
		"a variable in another chart's address": {refusal: "gives other", files: folder{manifest: "vars: {a: 1.2.3}\n" +
			"releases: [{" + web + ", version: '${var.a}'}, {name: db, chart: 'oci://corp/db:${var.a}'}]"}},
		"what an environment inherits": {environment: "prod", refusal: "gives other", files: folder{
			manifest: "releases: [{" + web + ", version: 1.2.3}]\nenvironments: {prod: {}}"}},
		"a release of another cluster": {refusal: "gives other", files: folder{
			helmfile: "releases: [{" + web + ", version: &v 1.2.3}, {" + db + ", version: *v, kubeContext: far}]"}},
		"an environment variable": {refusal: "is not written out", files: folder{
			manifest: "vars: {a: {env: WEB_VERSION, default: 1.2.3}}\nreleases: [{" + web + ", version: '${var.a}'}]"}},
		"a version in pieces": {refusal: "release.yaml:2, and make it 1.10.0", files: folder{
			manifest: "vars: {a: '1.2'}\nreleases: [{" + web + ", version: '${var.a}.3'}]"}},
		"a number that loses its 0": {refusal: `web would get version "1.1", not "1.10"`, files: folder{
			template: "values: [{web: 1.2}]\n---\nreleases: [{" + web + ", version: {{ .Values.web }} }]"}},
		"a template that decides by it": {refusal: `db would get version "2.0.0"`, files: folder{
			template: "{{ $v := \"1.2.3\" }}\nreleases: [{" + web + ", version: {{ $v }} }, " +
				"{" + db + ", version: {{ if semverCompare \"~1.10\" $v }}2.0.0{{ else }}1.0.0{{ end }} }]"}},
		"an environment that cannot be read": {refusal: "in environment prod", files: folder{
			manifest: "releases: [{" + web + ", version: 1.2.3}]\nenvironments: {prod: {varFiles: [lost.yaml]}}"}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			d := draft(t, c.files.before().survey(t, dir), c.environment, cmp.Or(c.names, "web"), "1.10.0")
			refused := errors.Join(slices.Collect(maps.Values(d.Refused))...)
			if (refused == nil) != (c.refusal == "") || refused != nil && !strings.Contains(refused.Error(), c.refusal) {
				t.Fatalf("got the refusal %v, want %q", refused, c.refusal)
			}
			must(t, d.Write())
			c.files.after().check(t, dir)
		})
	}
}

func TestAnEditThatIsOvertakenIsTakenBack(t *testing.T) {
	dir := t.TempDir()
	files := folder{
		"release.yaml": "varFiles: [a.yaml, b.yaml]\nreleases: [{name: web, chart: c/web, version: '${var.v}'}]",
		"a.yaml":       "v: 1.2.3", "b.yaml": "w: 1",
	}
	d := draft(t, files.survey(t, dir), "", "web", "1.5.0")
	files["b.yaml"] = "v: 1.0.0"
	must(t, os.WriteFile(filepath.Join(dir, "b.yaml"), []byte(files["b.yaml"]), 0o600))
	if err := d.Write(); err == nil || !strings.Contains(err.Error(), "restored") {
		t.Fatalf("got %v", err)
	}
	files.check(t, dir)
}

func TestProgramsRunOnceAndSeeNoMadeUpVersion(t *testing.T) {
	dir := t.TempDir()
	survey := folder{"helmfile.yaml.gotmpl": `# {{ exec "sh" (list "-c" "echo $0 >> calls" "1.2.3") }}
releases: [{name: web, chart: corp/web, version: 1.2.3}]`}.survey(t, dir)
	must(t, draft(t, survey, "default", "web", "1.5.0").Write())
	calls, err := os.ReadFile(filepath.Join(dir, "calls"))
	if must(t, err); string(calls) != "1.2.3\n" {
		t.Errorf("the program was given %q", calls)
	}
}
