package helmfile

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Default returns the helmfile that a folder has under one of the usual names, or "".
func Default(dir string) string {
	for _, name := range []string{"helmfile.yaml", "helmfile.yaml.gotmpl", "helmfile.d"} {
		if path := filepath.Join(dir, name); exists(path) {
			return path
		}
	}
	return ""
}

var stateName = regexp.MustCompile(`\.ya?ml(\.gotmpl)?$`)

// filesAt returns the path of a file, or those of a folder's files that helmfile would read, in its order.
func filesAt(path string) []string {
	entries, err := os.ReadDir(path)
	if err != nil {
		return []string{path}
	}
	var files []string
	for _, entry := range entries {
		if !entry.IsDir() && stateName.MatchString(entry.Name()) {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	return files
}

var (
	ownSection  = regexp.MustCompile(`(?m)^(helmDefaults|helmfiles|bases|templates|commonLabels|hooks|values):`)
	manifestKey = regexp.MustCompile(`(?m)^(apiVersion|name|context|vars|varFiles|defaults|namespaces):`)
)

// Is reports whether a file is a helmfile. One that could also be a manifest is not, unless its name says so.
func Is(path string, content []byte) bool {
	switch {
	case manifestKey.Match(content):
		return false
	case strings.HasSuffix(path, ".gotmpl"), strings.Contains(path, "helmfile."):
		return true
	}
	var file struct {
		Releases     []map[string]any
		Environments map[string]map[string]any
	}
	if yaml.Unmarshal(content, &file) != nil {
		return ownSection.Match(content) || releasesSection.Match(content) && strings.Contains(string(content), "{{")
	}
	for _, environment := range file.Environments {
		if hasAny(environment, "values", "secrets", "kubeContext") {
			return true
		}
	}
	return ownSection.Match(content) || slices.ContainsFunc(file.Releases, isOwnRelease)
}

// isOwnRelease reports whether a release has a key that a manifest lacks, or has as a map.
func isOwnRelease(keys map[string]any) bool {
	isList := func(key string) bool {
		_, is := keys[key].([]any)
		return is
	}
	return slices.ContainsFunc([]string{"values", "set", "setString"}, isList) || hasAny(keys,
		"secrets", "hooks", "installed", "condition", "inherit", "kubeContext", "historyMax", "force",
		"missingFileHandler", "strategicMergePatches", "jsonPatches")
}

func hasAny(keys map[string]any, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return keys[name] != nil })
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
