package testcluster

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
)

const contents = "#!/bin/sh\n"

// published returns a program whose makers answer with handler, on a machine
// with an empty cache and no conda.
func published(t *testing.T, file string, handler http.HandlerFunc) Program {
	t.Helper()
	for _, variable := range []string{"HOME", "XDG_CACHE_HOME", "PATH"} {
		t.Setenv(variable, t.TempDir())
	}
	t.Setenv(BinVariable, "")
	mux := http.NewServeMux()
	mux.Handle("/"+runtime.GOOS+"/"+runtime.GOARCH+"/"+file, handler)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return Program{Name: "tool3", file: "tool", conda: "tool=3", url: server.URL + "/{os}/{arch}/" + file}
}

func serving(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

func archiveOf(t *testing.T, name string) string {
	t.Helper()
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	err := errors.Join(
		archive.WriteHeader(&tar.Header{Name: "tool/", Typeflag: tar.TypeDir}),
		archive.WriteHeader(&tar.Header{Name: "tool/" + name, Size: int64(len(contents))}),
	)
	_, writeErr := io.WriteString(archive, contents)
	if err := errors.Join(err, writeErr, archive.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

func checkFinds(t *testing.T, program Program) {
	t.Helper()
	path, err := Find(t.Context(), program)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != contents {
		t.Fatalf("%s holds %q, %v", path, got, err)
	}
	if info, err := os.Stat(path); err != nil || info.Mode()&0o100 == 0 {
		t.Errorf("%s is not executable: %v", path, err)
	}
}

func TestFindDownloadsOnce(t *testing.T) {
	for file, body := range map[string]string{"tool": contents, "tool.tar.gz": archiveOf(t, "tool")} {
		t.Run(file, func(t *testing.T) {
			var requests atomic.Int32
			program := published(t, file, func(w http.ResponseWriter, r *http.Request) {
				requests.Add(1)
				serving(body)(w, r)
			})
			checkFinds(t, program)
			checkFinds(t, program)
			if got := requests.Load(); got != 1 {
				t.Errorf("got %d requests", got)
			}
		})
	}
}

func TestFindRepeatsABrokenDownload(t *testing.T) {
	var mended atomic.Bool
	program := published(t, "tool", func(w http.ResponseWriter, r *http.Request) {
		if !mended.Swap(true) {
			w.Header().Set("Content-Length", "1000")
		}
		serving(contents)(w, r)
	})
	if _, err := Find(t.Context(), program); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Fatalf("got %v, want an early end", err)
	}
	checkFinds(t, program)
}

func TestFindExplainsAFailedDownload(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"404 Not Found":    http.NotFound,
		"invalid header":   serving("<html>Sign in</html>"),
		"looking for tool": serving(archiveOf(t, "README")),
	} {
		t.Run(want, func(t *testing.T) {
			_, err := Find(t.Context(), published(t, "tool.tar.gz", handler))
			if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), BinVariable) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestFindLooksOnlyInTheNamedFolder(t *testing.T) {
	program := published(t, "tool", serving("another program"))
	dir := t.TempDir()
	t.Setenv(BinVariable, dir)
	if _, err := Find(t.Context(), program); err == nil || !strings.Contains(err.Error(), "tool3 is missing") {
		t.Errorf("got %v", err)
	}
	if err := os.WriteFile(filepath.Join(dir, "tool3"), []byte(contents), 0o700); err != nil {
		t.Fatal(err)
	}
	checkFinds(t, program)
}

func TestFindPrefersCondaAndShowsItsFailure(t *testing.T) {
	program := published(t, "tool", serving(contents))
	const failingMamba = "#!/bin/sh\necho \"$@\"\nexit 1\n"
	if err := os.WriteFile(filepath.Join(os.Getenv("PATH"), "mamba"), []byte(failingMamba), 0o700); err != nil {
		t.Fatal(err)
	}
	_, err := Find(t.Context(), program)
	if err == nil || !strings.Contains(err.Error(), "--override-channels --channel conda-forge tool=3") {
		t.Errorf("got %v", err)
	}
}
