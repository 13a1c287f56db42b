package compare

import (
	"os"
	"path/filepath"
	"testing"
)

func chartWith(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestOnlySubchartsThatTheCommitAsksForSuit(t *testing.T) {
	committed := chartWith(t, map[string]string{
		"Chart.yaml": `dependencies: [{name: db, version: 1.x}, {name: local, repository: "file://../local"}]`,
		"Chart.lock": "dependencies: [{name: db, version: 1.0.0}]",
	})
	current := chartWith(t, map[string]string{"Chart.yaml": "dependencies: [{name: db}, {name: db-proxy}]"})
	suits := subcharts(filepath.Join(committed, "charts"), filepath.Join(current, "charts"))
	for entry, want := range map[string]bool{
		"db-1.0.0.tgz": true, "unlisted-1.0.0.tgz": true,
		"db-1.1.0.tgz": false, "db-proxy-1.0.0.tgz": false, "local-1.0.0.tgz": false,
	} {
		if got := suits(entry); got != want {
			t.Errorf("%s suits: %t, want %t", entry, got, want)
		}
	}
	for _, dir := range []string{filepath.Join(committed, "files"), filepath.Join(t.TempDir(), "charts")} {
		if subcharts(dir, dir) != nil {
			t.Errorf("%s is taken for a folder of subcharts", dir)
		}
	}
}
