package helm

import (
	"io/fs"
	"os"

	"github.com/kubectlrelease/kubectl-release/internal/plan/notes"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// NotesOf returns where a chart's authors may have written of its versions. If it was loaded from
// a folder, that is read too: such files are often in .helmignore, to keep records small.
func NotesOf(c *Chart, path string) notes.Sources {
	found := notes.Sources{
		Chart: c.Name(), Files: map[string]string{}, Changes: c.Metadata.Annotations[notes.ChangesAnnotation],
	}
	for _, file := range c.Files {
		if notes.MayHoldNotes(file.Name) {
			found.Files[file.Name] = string(file.Data)
		}
	}
	if path == "" {
		return found
	}
	for _, pattern := range []string{"*", "*/*"} {
		names, _ := fs.Glob(os.DirFS(path), pattern) // The patterns are valid.
		for _, name := range names {
			if _, has := found.Files[name]; !has && notes.MayHoldNotes(name) {
				found.Files[name] = readWithin(path, name)
			}
		}
	}
	return found
}

// readWithin follows no link out of the folder. What it cannot read is empty, since notes are not worth a failed plan.
func readWithin(dir, name string) string {
	file, err := os.OpenInRoot(dir, name)
	if err != nil {
		return ""
	}
	defer file.Close()
	content, _ := yamlfile.ReadAll(name, file)
	return string(content)
}
