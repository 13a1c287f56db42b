package helm

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	helmrelease "helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// largeDocument is the size in bytes from which a document is worth a stand-in.
const largeDocument = 4 << 10

// sortDocuments has Helm sort the files' documents. Helm would parse each whole to
// find its kind, and CRDs run to megabytes, so it gets stand-ins for large ones.
func (in Input) sortDocuments(files map[string]string) ([]*helmrelease.Hook, []releaseutil.Manifest, error) {
	dialect := in.dialect()
	originals, abridged := map[string]string{}, maps.Clone(files)
	for name, file := range files {
		parts, before := slices.Collect(dialect.split(file)), len(originals)
		for i, part := range parts {
			if kind, ordinary := in.Parser.ordinaryKind(part); ordinary {
				parts[i] = fmt.Sprintf("kind: %s # stand-in %d", kind, len(originals))
				originals[parts[i]] = part
			}
			if i < len(parts)-1 {
				parts[i] = withNewline(parts[i])
			}
		}
		if len(originals) > before {
			abridged[name] = "---\n" + strings.Join(parts, "---\n")
		}
	}
	hooks, documents, err := dialect.sort(abridged)
	for i, document := range documents {
		if original, stoodIn := originals[strings.TrimSpace(document.Content)]; stoodIn {
			documents[i].Content = original
		}
	}
	return hooks, documents, err
}

// ordinaryKind returns the kind of a large document that is one object, and no hook.
func (p Parser) ordinaryKind(text string) (kind string, ordinary bool) {
	if len(text) < largeDocument {
		return "", false
	}
	documents, err := p.document(text + "\n") // As the manifest will hold it.
	// The one item of a List has another kind than its document.
	if err != nil || len(documents) != 1 || !strings.Contains("\n"+text, "\nkind: "+documents[0].Kind+"\n") {
		return "", false
	}
	object := documents[0].Object
	_, isHook, err := unstructured.NestedFieldNoCopy(object, "metadata", "annotations", helmrelease.HookAnnotation)
	return documents[0].Kind, !isHook && err == nil
}
