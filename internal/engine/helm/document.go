package helm

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Parser remembers what it has parsed, since the revisions and renders of a
// release have most documents in common. They then share their objects. A nil one
// remembers nothing.
type Parser map[string][]release.Document

// Parse returns the objects of a manifest, with each list replaced by its items.
// template names the origin of those that do not name their own.
func (p Parser) Parse(manifest, template string) ([]release.Document, error) {
	var documents []release.Document
	for text := range cutAtSeparators(manifest) {
		if _, rest, named := strings.Cut("\n"+text, "\n# Source: "); named {
			template, _, _ = strings.Cut(rest, "\n")
		}
		parsed, err := p.document(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", template, err)
		}
		for _, document := range parsed {
			document.Template = template
			documents = append(documents, document)
		}
	}
	return documents, nil
}

func (p Parser) document(text string) (parsed []release.Document, err error) {
	if rest, named := strings.CutPrefix(text, "\n# Source: "); named { // It is the same before Helm adds that.
		_, text, _ = strings.Cut(rest, "\n")
	}
	parsed, known := p[text]
	if !known {
		if parsed, err = parseDocument(text); err == nil && p != nil {
			p[text] = parsed
		}
	}
	return parsed, err
}

// cutAtSeparators returns what stands between the --- of a YAML stream, with all its white space.
func cutAtSeparators(stream string) iter.Seq[string] {
	return func(yield func(string) bool) {
		rest := strings.TrimPrefix(stream, "---")
		for rest != "" {
			end := strings.Index(rest, "\n---") + 1
			if end == 0 {
				yield(rest)
				return
			}
			if !yield(rest[:end]) {
				return
			}
			rest = rest[end+len("---"):]
		}
	}
}

// withNewline ends the last line, as Kubernetes' decoder does.
func withNewline(text string) string { return strings.TrimSuffix(text, "\n") + "\n" }

// parseStream reads a file that Helm hands to Kubernetes' decoder as it is. That also
// takes JSON objects one after the other.
func parseStream(content []byte) (documents []release.Document, err error) {
	const lookAhead = 4096
	for decoder := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(content), lookAhead); ; {
		var text json.RawMessage
		if err := decoder.Decode(&text); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		var object map[string]any
		if err := utiljson.Unmarshal(text, &object); err != nil && len(text) > 0 { // It keeps integers whole.
			return nil, err
		}
		if documents, err = appendObject(documents, object); err != nil {
			return nil, err
		}
	}
}

func parseDocument(text string) ([]release.Document, error) {
	var object map[string]any
	if err := yaml.Unmarshal([]byte(withNewline(text)), &object); err != nil {
		return nil, err
	}
	return appendObject(nil, object)
}

func appendObject(documents []release.Document, object map[string]any) ([]release.Document, error) {
	if len(object) == 0 {
		return documents, nil
	}
	u := unstructured.Unstructured{Object: object}
	if items, isList := release.Unlist(object); isList {
		for _, fields := range items {
			var err error
			if documents, err = appendObject(documents, fields); err != nil {
				return nil, err
			}
		}
		return documents, nil
	}
	ref := release.RefOf(object)
	if ref.APIVersion == "" || ref.Kind == "" || ref.Name == "" && u.GetGenerateName() == "" {
		return nil, errors.New("an object needs apiVersion, kind and metadata.name, each as a string")
	}
	if ref.Is("", "Secret") {
		foldStringData(object)
	}
	return append(documents, release.Document{Ref: ref, Object: object}), nil
}

// foldStringData does what the server does with a Secret's stringData, so that
// it can be compared with the live one. What the server would refuse stays.
func foldStringData(secret map[string]any) {
	plain, _ := secret["stringData"].(map[string]any)
	data, isMap := secret["data"].(map[string]any)
	if len(plain) > 0 && !isMap {
		data = map[string]any{}
		secret["data"] = data
	}
	for key, value := range plain {
		if text, isText := value.(string); isText || value == nil {
			data[key] = base64.StdEncoding.EncodeToString([]byte(text))
			delete(plain, key)
		}
	}
	if len(plain) == 0 {
		delete(secret, "stringData")
	}
}
