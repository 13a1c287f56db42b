package charts

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const helmIndex = `apiVersion: v1
entries:
  # A comment.
  db:
  - description: |
      web:
      - version: 7.0.0

    version: 3.0.0
  web:
  - version: 1.9.0
    urls:
    - web-1.9.0.tgz
  - version: latest
  -
  - version: 1.10
    digest: abc
generated: "2026-01-01T00:00:00Z"
`

func TestIndexReadsEveryLayout(t *testing.T) {
	want := []publication{{Version: "1.10", Digest: "abc"}, {Version: "1.9.0", URLs: []string{"web-1.9.0.tgz"}}}
	for name, text := range map[string]string{
		"as Helm writes it": helmIndex,
		"CRLF":              strings.ReplaceAll(helmIndex, "\n", "\r\n"),
		"quoted names":      strings.ReplaceAll(helmIndex, "\n  web:", "\n  \"web\":"),
		"JSON": `{"apiVersion": "v1", "entries": {"db": [], "web": [
			{"version": "1.9.0", "urls": ["web-1.9.0.tgz"]}, null, {"version": "1.10", "digest": "abc"}]}}`,
		"an anchor in another chart": `apiVersion: v1
entries:
    db:
        - {version: 3.0.0, digest: &same abc}
    web:
        - {version: 1.9.0, urls: [web-1.9.0.tgz]}
        - {version: "1.10", digest: *same}`,
	} {
		t.Run(name, func(t *testing.T) {
			index := newIndex([]byte(text))
			got, err := index.versions("web")
			if diff := cmp.Diff(want, got); err != nil || diff != "" {
				t.Errorf("error %v; versions (-want +got):\n%s", err, diff)
			}
			if got, err := index.versions("cache"); err != nil || len(got) > 0 {
				t.Errorf("a chart that is not listed has the versions %v, error %v", got, err)
			}
			if diff := cmp.Diff([]string{"db", "web"}, index.names()); diff != "" {
				t.Errorf("names (-want +got):\n%s", diff)
			}
		})
	}
}

func TestIndexParsesOnlyTheWantedChart(t *testing.T) {
	index := newIndex([]byte(strings.Replace(helmIndex, "version: 3.0.0", "version: [", 1)))
	if got, err := index.versions("web"); err != nil || len(got) != 2 {
		t.Errorf("beside a broken chart: got %v, error %v", got, err)
	}
	if _, err := index.versions("db"); err == nil {
		t.Error("the broken chart gave no error")
	}
}

func TestIndexRefusesOtherDocuments(t *testing.T) {
	for _, text := range []string{"", "<html>Sign in</html>", `{"error": "sign in"}`} {
		if _, err := newIndex([]byte(text)).versions("web"); err == nil {
			t.Errorf("%q was taken for an index", text)
		}
	}
}
