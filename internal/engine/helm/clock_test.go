package helm_test

import "testing"

func TestVolatile(t *testing.T) {
	for want, templates := range map[bool][]string{
		true: {
			"{{ now }}", "{{ randAlphaNum 8 }}", "{{ uuidv4 }}", `{{ genCA "a" 1 }}`, `{{ htpasswd "a" "b" }}`,
			"{{ .Release.Revision }}",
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

func TestWithShiftedClockMovesTheClockWhereverItIsRead(t *testing.T) {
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
		if now, then := printed(t, in), printed(t, in.WithShiftedClock()); now == then {
			t.Errorf("%s prints %q both times", template, now)
		}
		if in.Fingerprint() != fingerprint {
			t.Errorf("%s: the input was changed", template)
		}
	}
}

func TestWithShiftedClockMakesOtherKeysOfTheSameUse(t *testing.T) {
	for _, template := range []string{
		`{{ genPrivateKey "ecdsa" | b64enc }}`,
		`{{ ("ecdsa" | genPrivateKey | genCAWithKey "ca" 1).Cert | b64enc }}`,
		`{{ (genCA "ca" 1 | genSignedCert "a" nil nil 1).Key | b64enc }}`,
		`{{ $c := genSelfSignedCert "a" nil nil 1 }}{{ (buildCustomCert (b64enc $c.Cert) (b64enc $c.Key)).Cert | b64enc }}`,
		`{{ index (htpasswd "a" "b" | splitList ":") 1 }}`,
		`{{ "a" | bcrypt }}`,
	} {
		in := printing(template).WithShiftedClock()
		if first, second := printed(t, in), printed(t, in); first == second {
			t.Errorf("%s prints %q both times", template, first)
		}
	}
}

func TestWithShiftedClockLeavesTheWordNow(t *testing.T) {
	in := printing(`now {{ "now" }} {{ .Values.now }} {{/* now */}}{{ $now := 1 }}{{ $now }}`)
	in.Values["now"] = "now {{ not a template"
	if got, want := printed(t, in.WithShiftedClock()), "now now now {{ not a template 1"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
