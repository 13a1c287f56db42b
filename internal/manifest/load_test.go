package manifest_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

func TestOptionsAreReadAsWrittenOverTheDefaults(t *testing.T) {
	const text = `defaults: {timeout: 90, atomic: true, maxHistory: 3}
releases:
  - name: web
    chart: corp/web
    version: 1.10
    description: no
    wait: no
    atomic: "false"
    maxHistory:
    commonLabels: {build: 007}
`
	want := release.DefaultOptions()
	want.Version, want.Description, want.CommonLabels = "1.10", "no", map[string]string{"build": "007"}
	want.Timeout, want.Wait, want.MaxHistory = release.Duration(90*time.Second), false, 3

	for name, text := range map[string]string{
		"plain":        text,
		"from Notepad": "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"),
	} {
		t.Run(name, func(t *testing.T) {
			if d := cmp.Diff(want, mustParse(t, text, manifest.Settings{}).Releases[0].Options); d != "" {
				t.Error(d)
			}
		})
	}
}

func TestChartSource(t *testing.T) {
	const repositories = `
repositories:
  - {name: corp, url: "https://charts.test/"}
  - {name: images, url: "oci://registry.test/charts"}
  - {name: here, url: .}
`
	for keys, want := range map[string]release.ChartSource{
		"chart: app":                               {Path: "app"},
		"chart: here/app":                          {Path: "app"},
		"chart: corp/web":                          {Name: "web", RepositoryURL: "https://charts.test"},
		"chart: web, repository: corp":             {Name: "web", RepositoryURL: "https://charts.test"},
		"chart: web, repository: 'https://a.test'": {Name: "web", RepositoryURL: "https://a.test"},
		"chart: helms/web":                         {Name: "web", RepositoryName: "helms"},
		"chart: images/web":                        {URL: "oci://registry.test/charts/web"},
		"chart: 'https://a.test/web.tgz'":          {URL: "https://a.test/web.tgz"},
	} {
		t.Run(keys, func(t *testing.T) {
			got := mustParse(t, repositories+"releases: [{name: web, "+keys+"}]", manifest.Settings{}).Releases[0].Source
			got.Repositories = nil
			if d := cmp.Diff(want, got); d != "" {
				t.Error(d)
			}
		})
	}
}

func TestFilesShareSettingsAndKeepTheirOwnFolders(t *testing.T) {
	m := mustParse(t, `
name: shop
context: eu
releases:
  - {name: web, chart: ./app, needs: [db], description: "${var.team}"}
-- team/db.release.yaml --
vars: {team: data}
defaults: {atomic: true}
releases:
  - {name: db, chart: ./db, valuesFiles: [db.yaml]}
environments:
  prod:
    releases:
      web: {valuesFiles: [db.yaml]}
-- team/db/Chart.yaml --
-- team/db.yaml --
`, manifest.Settings{Environment: "prod"})

	db, web := m.Releases[0], m.Releases[1]
	got := fmt.Sprintln(m.Owner, ids(m.Releases), web.Description, web.Atomic,
		db.Source.Path, db.Layers[0].ValuesFiles[0].Path, web.Source.Path, web.Layers[1].ValuesFiles[0].Path)
	want := "shop/prod homeeu/db homeeu/web data true team/db team/db.yaml app team/db.yaml\n"
	if filepath.ToSlash(got) != want {
		t.Errorf("got %swant %s", got, want)
	}
}

const ordered = `
defaults: {namespace: a}
releases:
  - {name: web, chart: ./app, needs: [api, idle], labels: {tier: front}}
  - {name: idle, chart: ./app, enabled: false}
  - {name: db, chart: ./app, namespace: b}
  - {name: api, chart: ./app, needs: [db], labels: {tier: back}}
  - {name: db, chart: ./app}
`

func TestReleasesFollowTheirNeedsAndOtherwiseTheFile(t *testing.T) {
	m := mustParse(t, ordered, manifest.Settings{})
	for _, c := range []struct{ what, got, want string }{
		{"order", ids(m.Releases), "a/db a/api a/web b/db"},
		{"needs of web", fmt.Sprint(m.Releases[2].After), "[a/db a/api]"},
		{"listed", fmt.Sprint(m.Listed()), "[a/db a/api a/web b/db a/idle]"},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %s, want %s", c.what, c.got, c.want)
		}
	}
}

func TestSelect(t *testing.T) {
	m := mustParse(t, ordered, manifest.Settings{})
	for _, c := range []struct{ names, selector, want string }{
		{"web api web", "", "a/api a/web"},
		{"b/db", "", "b/db"},
		{"", "tier", "a/api a/web"},
		{"web api", "tier!=front", "a/api"},
		{"db", "", "db could be a/db or b/db; write it with its namespace"},
		{"idle", "", "release idle has enabled: false in the manifest"},
		{"webb", "", `the manifest has no release "webb". Did you mean web?`},
		{"", "tier=side", `no release has labels that match "tier=side"`},
	} {
		chosen, err := m.Select(strings.Fields(c.names), c.selector)
		got := ids(chosen)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("Select(%q, %q) = %s, want %s", c.names, c.selector, got, c.want)
		}
	}
}

func TestNamesOnlyNeedsNothingButWhatIdentifiesARelease(t *testing.T) {
	const text = `
vars: {unset: {env: KUBECTL_RELEASE_UNSET}, indirect: {file: "${var.unset}"}}
namespaces:
  shop: {labels: {commit: "${var.unset}"}}
releases:
  - name: web
    chart: ./gone
    version: ${var.unset}
    valuesFiles: [gone.yaml, "${var.unknown}"]
    valuesFrom: [{configMapKeyRef: {name: "web-${var.unset}"}}]
    set: {a: {secretKeyRef: {name: "${var.unset}", key: a}}}
    postRenderer: {command: "${var.unset}"}
`
	if got := ids(mustParse(t, text, manifest.Settings{NamesOnly: true}).Releases); got != "home/web" {
		t.Errorf("got %s, want home/web", got)
	}
	for _, identity := range []string{
		`    namespace: ${var.unset}`,
		`    namespace: ${var.indirect}`,
		`    keepResources: ${var.unset}`,
		`    labels: {tier: "${var.unset}"}`,
		`    needs: ["${var.unset}"]`,
		`defaults: {namespace: "${var.unset}"}`,
		`context: ${var.unset}`,
	} {
		_, err := parse(t, text+identity, manifest.Settings{NamesOnly: true})
		if err == nil || !strings.Contains(err.Error(), "KUBECTL_RELEASE_UNSET is unset") {
			t.Errorf("with %s: got %v, want the variable named", identity, err)
		}
	}
}
