package cluster

import (
	"net/http"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
)

// newDynamic returns a dynamic client that parses an object once. client-go's own goes
// over it four times, and a CRD may have a megabyte.
func newDynamic(config *rest.Config, shared *http.Client) (dynamic.Interface, error) {
	config = dynamic.ConfigFor(config)
	config.NegotiatedSerializer = parsingOnce{config.NegotiatedSerializer}
	client, err := rest.UnversionedRESTClientForConfigAndClient(config, shared)
	return dynamic.New(client), err
}

type parsingOnce struct{ runtime.NegotiatedSerializer }

func (s parsingOnce) DecoderToVersion(decoder runtime.Decoder, version runtime.GroupVersioner) runtime.Decoder {
	return objectDecoder{s.NegotiatedSerializer.DecoderToVersion(decoder, version)}
}

// An objectDecoder leaves lists, events and errors to the decoder that it holds.
type objectDecoder struct{ runtime.Decoder }

func (d objectDecoder) Decode(
	data []byte, defaults *schema.GroupVersionKind, into runtime.Object,
) (runtime.Object, *schema.GroupVersionKind, error) {
	if u, ok := into.(*unstructured.Unstructured); ok && json.Unmarshal(data, &u.Object) == nil && u.GetKind() != "" {
		return u, new(u.GroupVersionKind()), nil
	}
	return d.Decoder.Decode(data, defaults, into)
}
