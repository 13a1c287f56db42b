// Package doctest holds what the tests of the manual share.
package doctest

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "write the generated files instead of checking them")

// Read returns a page.
func Read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// Pages returns the paths of the manual's pages, given the project's root.
func Pages(t *testing.T, root string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no pages below %s: %v", root, err)
	}
	return append(paths, filepath.Join(root, "README.md"))
}

// Generated checks that a page or a screen is what the code makes, or with -update writes it.
func Generated(t *testing.T, path, want string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if difference := cmp.Diff(want, Read(t, path)); difference != "" {
		t.Errorf("%s is not what the code makes; if that is meant, run the test with -update (-want +got):\n%s",
			path, difference)
	}
}

// A Block is a fenced example.
type Block struct {
	Language, Text string
	// File is the name in backticks that ends the sentence before it, if any.
	File string
}

var fenced = regexp.MustCompile("(?s)(?:`([^`\n]+)`:\n\n)?```(\\w*)\n(.*?)```")

// Blocks returns a page's examples, in order.
func Blocks(t *testing.T, path string) []Block {
	t.Helper()
	var blocks []Block
	for _, found := range fenced.FindAllStringSubmatch(Read(t, path), -1) {
		blocks = append(blocks, Block{File: found[1], Language: found[2], Text: found[3]})
	}
	return blocks
}
