package release

import (
	"reflect"
	"testing"
)

func TestLocated(t *testing.T) {
	for _, c := range []struct {
		chart  string
		exists bool
		want   ChartSource
	}{
		{"corp/web", false, ChartSource{RepositoryName: "corp", Name: "web"}},
		{"corp/team/web", false, ChartSource{RepositoryName: "corp", Name: "team/web"}},
		{"corp/web", true, ChartSource{Path: "corp/web"}},
		{"web", false, ChartSource{Path: "web"}},
		{"./corp/web", false, ChartSource{Path: "./corp/web"}},
		{"../web", false, ChartSource{Path: "../web"}},
		{"/charts/web", false, ChartSource{Path: "/charts/web"}},
		{"https://example.com/web-1.0.0.tgz", false, ChartSource{URL: "https://example.com/web-1.0.0.tgz"}},
		{"oci://example.com/web:1.0.0", false, ChartSource{URL: "oci://example.com/web:1.0.0"}},
	} {
		if got := Located(c.chart, c.exists); !reflect.DeepEqual(got, c.want) {
			t.Errorf("Located(%q, %v) = %+v, want %+v", c.chart, c.exists, got, c.want)
		}
	}
}
