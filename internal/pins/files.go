package pins

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// A file is one that was read on the way to the versions.
type file struct {
	// name is the path by which it was first read.
	name    string
	content []byte
	// text is content in UTF-8, with any BOM. It is "" if the file cannot be written back as it was.
	text     string
	encoding encoding.Encoding
}

func newFile(name string, content []byte) *file {
	f := &file{name: name, content: content, encoding: encoding.Nop}
	switch {
	case bytes.HasPrefix(content, []byte{0xff, 0xfe}):
		f.encoding = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(content, []byte{0xfe, 0xff}):
		f.encoding = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	text, _ := f.encoding.NewDecoder().String(string(content)) // The way back shows any damage.
	if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() && bytes.Equal(f.encode(text), content) {
		f.text = text
	}
	return f
}

func (f *file) encode(text string) []byte {
	content, _ := f.encoding.NewEncoder().Bytes([]byte(text)) // Both encodings hold any text.
	return content
}

// A site is some characters of a file that look like a version.
type site struct {
	file       *file
	start, end int
}

func (s site) text() string { return s.file.text[s.start:s.end] }

func (s site) String() string {
	before := strings.ReplaceAll(s.file.text[:s.start], "\r\n", "\n")
	return fmt.Sprintf("%s:%d", s.file.name, strings.Count(before, "\n")+strings.Count(before, "\r")+1)
}

// sitesOf returns where a number stands in the file, other than as part of a longer one.
func (f *file) sitesOf(number string) (sites []site) {
	const digits, letters = "0123456789.", "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ+-"
	isOneOf := func(set string, at int) bool {
		return at >= 0 && at < len(f.text) && strings.IndexByte(set, f.text[at]) >= 0
	}
	for from := 0; ; {
		offset := strings.Index(f.text[from:], number)
		if offset < 0 {
			return sites
		}
		found := site{f, from + offset, from + offset + len(number)}
		if from = found.end; !isOneOf(digits, found.start-1) && !isOneOf(digits+letters, found.end) {
			sites = append(sites, found)
		}
	}
}

// replacements hold the new text of some sites.
type replacements map[site]string

// applyTo returns the content of a file with the replacements.
func (r replacements) applyTo(f *file) []byte {
	var own []site
	for s := range r {
		if s.file == f {
			own = append(own, s)
		}
	}
	if own == nil {
		return f.content
	}
	slices.SortFunc(own, func(a, b site) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end)) })
	var text strings.Builder
	var copied int
	for _, s := range own {
		if s.start >= copied { // The end of a pre-release can look like another version.
			text.WriteString(f.text[copied:s.start] + r[s])
			copied = s.end
		}
	}
	return f.encode(text.String() + f.text[copied:])
}

// A fileCache reads each file once, by whichever path or link.
type fileCache struct {
	mu     sync.Mutex
	all    []*file
	byPath map[string]*file
}

func (c *fileCache) open(name string) (*file, error) {
	path := name
	if absolute, err := filepath.Abs(name); err == nil {
		resolved, _ := filepath.EvalSymlinks(absolute) // Reading reports what is wrong.
		path = cmp.Or(resolved, absolute)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byPath[path] == nil {
		content, err := yamlfile.ReadFile(name)
		if err != nil {
			return nil, err
		}
		c.byPath[path] = newFile(name, content)
		c.all = append(c.all, c.byPath[path])
	}
	return c.byPath[path], nil
}

// with returns a reader of the files as they would be with some replacements.
func (c *fileCache) with(r replacements) yamlfile.Reader {
	return func(name string) ([]byte, error) {
		f, err := c.open(name)
		if err != nil {
			return nil, err
		}
		return r.applyTo(f), nil
	}
}

// anew reads a file as it is now. A pipe can be read only once, and cannot have been edited.
func (c *fileCache) anew(name string) ([]byte, error) {
	if f, err := c.open(name); err == nil && f.text == "" {
		return f.content, nil
	}
	return yamlfile.ReadFile(name)
}
