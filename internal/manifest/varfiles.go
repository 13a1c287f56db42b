package manifest

import (
	"errors"
	"io/fs"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// readVarFiles returns the documents of the varFiles of a file or an environment.
func (d *decoder) readVarFiles(p part) (documents []part) {
	list := p.child("varFiles")
	if list.node == nil {
		return nil
	}
	d.file = list.file
	faults := len(d.faults)
	varsIn(list.node, func(name string, user *yaml.Node) {
		if name != "env" {
			d.reject(user, "varFiles can use only ${var.env}, since they are read before any other variable")
		}
	})
	if len(d.faults) > faults {
		return nil
	}
	var files []File
	d.decodePart("varFiles", list, &files)
	for _, file := range files {
		if file.Path == "" {
			continue
		}
		found, err := d.varFile(string(file.Path))
		documents = append(documents, found...)
		if !errors.Is(err, fs.ErrNotExist) {
			d.add(err)
		} else if !file.Optional {
			d.add(d.missingFile(file.at, "variables file", file.Path))
		}
	}
	return documents
}

func (d *decoder) varFile(path string) (documents []part, _ error) {
	content, err := d.settings.Files.ReadFile(path)
	if err != nil {
		return nil, err
	}
	nodes, err := yamlfile.Parse(path, content)
	for _, node := range nodes {
		documents = append(documents, part{path, node})
	}
	return documents, err
}
