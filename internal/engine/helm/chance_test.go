package helm_test

import (
	"testing"

	"helm.sh/helm/v3/pkg/chart"
)

func TestVolatile(t *testing.T) {
	for want, templates := range map[bool][]string{
		true: {
			"{{ now }}", "{{ randAlphaNum 8 }}", "{{ uuidv4 }}", `{{ genCA "a" 1 }}`, `{{ htpasswd "a" "b" }}`,
			"{{ .Release.Revision }}", "{{ printf `{\"a\":{\"b\":%q}}` (randAlpha 9) }}", `{{/* 5" */}}{{ now }}`,
			"{{ a }} {{\n now }}", "{{ keys .Values }}", "{{ values .Values }}", "{{ values $map }}", "{{ .Values | values }}",
		},
		false: {"now, {{ .Values.known }} and now", "{{ .Values.snowflake }}", "{{ .Release.Name }}"},
	} {
		for _, template := range templates {
			if got := printing(template).Volatile(); got != want {
				t.Errorf("%s: got %t", template, got)
			}
		}
	}
}

func TestRedrawnMovesTheClockWhereverItIsRead(t *testing.T) {
	const year = `{{ now | date "2006" }}`
	for _, template := range []string{
		year,
		`{{ date "2006" now }} {{ date "2006" (now) }}`,
		`{{ now.Year }}`,
		`{{ $t := now }}{{ $t.Year }}`,
		`{{ if false }}{{ else }}` + year + `{{ end }}`,
		`{{ range list now }}{{ .Year }}{{ end }}`,
		`{{ with now }}{{ .Year }}{{ end }}`,
		`{{ define "y" }}{{ .Year }}{{ end }}{{ template "y" now }}`,
		`{{ define "y" }}` + year + `{{ end }}{{ include "y" . }}`,
		`{{ tpl .Values.year . }}`,
		`{{ tpl (.Files.Get "year") . }}`,
		`{{ include "sub.year" . }}`,
		`{{ .Release.Revision }}`,
	} {
		in := printing(template)
		in.Values["year"], in.Chart.Files = year, chartOf("", map[string]string{"year": year}).Files
		in.Chart.AddDependency(chartOf("sub", map[string]string{
			"templates/_y.tpl": `{{ define "sub.year" }}` + year + `{{ end }}`,
		}))
		fingerprint := in.Fingerprint()
		for _, in.Helm = range helmVersions {
			if now, then := printed(t, in), printed(t, in.Redrawn(1)); now == then {
				t.Errorf("Helm %d: %s prints %q both times", in.Helm, template, now)
			}
		}
		if in.Fingerprint() != fingerprint {
			t.Errorf("%s: the input was changed", template)
		}
	}
}

func TestADrawDecidesAllChance(t *testing.T) {
	for _, template := range []string{
		`{{ genPrivateKey "ecdsa" | b64enc }}`,
		`{{ ("ecdsa" | genPrivateKey | genCAWithKey "ca" 1).Cert | b64enc }}`,
		`{{ (genCA "ca" 1 | genSignedCert "a" nil nil 1).Key | b64enc }}`,
		`{{ $c := genSelfSignedCert "a" nil nil 1 }}{{ (buildCustomCert (b64enc $c.Cert) (b64enc $c.Key)).Cert | b64enc }}`,
		`{{ index (htpasswd "a" "b" | splitList ":") 1 }}`,
		`{{ "a" | bcrypt }}`, `{{ date "2006" "" }}`, `{{ $c := encryptAES "k" "a" }}{{ $c }} {{ decryptAES "k" $c }}`,
		`{{ randAlpha 9 }}`, `{{ 9 | randNumeric }}`, `{{ randAscii (int 9.0) }}`, `{{ randBytes 9 }}`,
		`{{ randInt 0 9999 }}`, `{{ .Capabilities.HelmVersion.Version }}`,
		`{{ print uuidv4 }}`, `{{ shuffle "abcdefgh" }}`, `{{ keys .Values }}`, `{{ values .Values }}`, `{{ ago 5 }}`,
		`{{ tpl "{{ tpl \"{{ randAlphaNum 9 }}\" . }}" . }}`, `{{ now | date "2006" }}`,
	} {
		for _, version := range helmVersions {
			in := printing(template)
			in.Helm, in.Values = version, tree{"a": 1, "b": 2, "c": 3, "d": 4, "e": 5, "f": 6, "g": 7, "h": 8}
			if first, second := printed(t, in.Redrawn(1)), printed(t, in.Redrawn(2)); first == second {
				t.Errorf("Helm %d: %s prints %q in two draws", version, template, first)
			}
			if first, second := printed(t, in.Pinned()), printed(t, in.Pinned()); first != second {
				t.Errorf("Helm %d: %s prints %q and %q in one draw", version, template, first, second)
			}
		}
	}
}

func TestRedrawnLeavesTheWordNow(t *testing.T) {
	in := printing(`now {{ "now" }} {{ .Values.now }} {{/* now */}}{{ $now := 1 }}{{ $now }}`)
	in.Values["now"] = "now {{ not a template"
	if got, want := printed(t, in.Redrawn(1)), "now now now {{ not a template 1"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Stamps hold digests of pinned renders. If a draw gave other texts, a release whose
// lookups have moved would plan as an upgrade.
func TestPinnedRenderStaysWhatRevisionsHold(t *testing.T) {
	in := printing(`{{ print now (randAlphaNum 9) (randInt 0 99) uuidv4 (shuffle "abcdef") (genCA "a" 1) ` +
		`(htpasswd "a" "b") (encryptAES "a" "b") (keys (dict "a" 1 "b" 1 "c" 1)) | sha1sum }}`)
	if got, want := printed(t, in.Pinned()), "4d33280868c8a79767f6ff19bed3456400b01b57"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestADrawRendersTheSubchartsOfAliasesAsHelmDoes(t *testing.T) {
	for _, version := range helmVersions {
		db := chartOf("db", nil)
		db.AddDependency(chartOf("disk", map[string]string{"templates/a.yaml": "path: {{ .Template.Name }}"}))
		in := inputOf(nil)
		in.Helm = version
		in.Chart.AddDependency(db)
		in.Chart.Metadata.Dependencies = []*chart.Dependency{
			{Name: "db", Version: "1.0.0"}, {Name: "db", Version: "1.0.0", Alias: "cache"},
		}
		if err := in.Prepare(); err != nil {
			t.Fatal(err)
		}
		if got, want := render(t, in.Redrawn(1)).Manifest, render(t, in).Manifest; got != want {
			t.Errorf("Helm %d: got %q, want %q", version, got, want)
		}
	}
}

func TestKeylessStandsInForKeysAlone(t *testing.T) {
	for template, repeats := range map[string]bool{
		`{{ (genCA "ca" 1 | genSignedCert "a" nil nil 1).Key | b64enc }}`: true,
		`{{ genPrivateKey "rsa" | b64enc }}`:                              true,
		`{{ htpasswd "a" "b" | b64enc }}`:                                 true,
		`{{ randAlpha 20 }}`:                                              false,
	} {
		in := printing(template).Keyless()
		for _, in.Helm = range helmVersions {
			if first, second := printed(t, in), printed(t, in); (first == second) != repeats {
				t.Errorf("Helm %d: %s prints %q, and then %q", in.Helm, template, first, second)
			}
		}
	}
}
