package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
)

const indexSize = 50_000_000

// index asks for a range of versions, so that every plan has to read the index.
func (b *bench) index(ctx context.Context) error {
	r := b.charts.release(oldSide, b.charts.small)
	dir := filepath.Join(b.dir, "repository")
	name, err := publish(r.Chart, dir)
	if err != nil {
		return err
	}
	repository := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer repository.Close()
	r.Chart = "large/" + name
	r.Version = "*"
	m, err := b.manifests(r)
	if err != nil {
		return err
	}
	return b.onFreshCluster(ctx, func(s site) error {
		if err := s.do(ctx, command{b.helm, "repo", "add", "large", repository.URL}); err != nil {
			return err
		}
		if err := s.install(ctx, b.ours("apply", m, "--yes")); err != nil {
			return err
		}
		return s.comparePlansOfOne(ctx, "One release from a 50 MB index", b.runs, r)
	})
}

const indexEntry = `  - apiVersion: v2
    appVersion: %[2]s
    annotations:
      category: Infrastructure
      images: |
        - name: %[1]s
          image: example.com/%[1]s:%[2]s
    created: "2026-01-01T00:00:00Z"
    dependencies:
    - name: common
      repository: oci://example.com/charts
      version: 2.x.x
    description: One of the many versions of one of the many charts of a large repository.
    digest: %[3]x
    home: https://example.com/%[1]s
    keywords:
    - example
    - %[1]s
    name: %[1]s
    urls:
    - %[1]s-%[2]s.tgz
    version: %[2]s
`

// publish writes a repository that has one chart among very many entries.
func publish(chartDir, dir string) (name string, err error) {
	c, err := loader.Load(chartDir)
	if err != nil {
		return "", err
	}
	path, err := chartutil.Save(c, dir)
	if err != nil {
		return "", err
	}
	archive, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	digest := sha256.Sum256(archive)
	index := bytes.NewBufferString("apiVersion: v1\nentries:\n")
	for n := 0; index.Len() < indexSize; n++ {
		fmt.Fprintf(index, "  other-%d:\n", n)
		for minor := range 300 {
			fmt.Fprintf(index, indexEntry, fmt.Sprint("other-", n), fmt.Sprintf("1.%d.0", minor), digest)
		}
	}
	fmt.Fprintf(index, "  %[1]s:\n"+indexEntry, c.Name(), c.Metadata.Version, digest)
	return c.Name(), os.WriteFile(filepath.Join(dir, "index.yaml"), index.Bytes(), 0o600)
}
