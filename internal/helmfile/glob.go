package helmfile

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// expand returns the files that a path or a pattern names. A handler other than Error makes it no fault
// that there is none.
func (l *loader) expand(dir, pattern string, at yamlfile.Position, handler string) ([]string, error) {
	paths, err := matching(dir, pattern, at, handler)
	if len(paths) == 0 && err == nil && handler == "Warn" {
		l.warn("missing", at, "there is no %s; missingFileHandler lets this and any other be left out",
			yamlfile.FromDir(dir, pattern))
	}
	return paths, err
}

func matching(dir, pattern string, at yamlfile.Position, handler string) ([]string, error) {
	if strings.Contains(pattern, "::") || release.IsURL(pattern) {
		return nil, at.Errorf("remote files are not supported; keep a copy in the repository, as a git submodule does")
	}
	paths, err := filepath.Glob(yamlfile.FromDir(literal(dir), pattern))
	switch handler := cmp.Or(handler, "Error"); {
	case err != nil:
		return nil, at.Errorf("%q is not a valid pattern", pattern)
	case !slices.Contains([]string{"Error", "Warn", "Info", "Debug"}, handler):
		return nil, at.Errorf("its missingFileHandler is %q; write Error, Warn, Info or Debug", handler)
	case len(paths) == 0 && handler == "Error":
		return nil, at.Errorf("there is no %s; correct its path, or set missingFileHandler: Warn",
			yamlfile.FromDir(dir, pattern))
	default:
		return paths, nil
	}
}

// literal keeps a folder's name from being taken for a pattern.
var literal = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace
