package charts

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"strings"

	"helm.sh/helm/v3/pkg/registry"
	"helm.sh/helm/v3/pkg/repo"
	"k8s.io/client-go/transport"
	"oras.land/oras-go/v2/registry/remote/retry"

	"github.com/kubectlrelease/kubectl-release/internal/bounded"
)

func (l *Loader) fromRegistry(request Request, entry *repo.Entry) (found archive, newer string, err error) {
	client, err := l.registryClient(request, entry)
	if err != nil {
		return found, "", err
	}
	reference := strings.TrimPrefix(request.URL, "oci://")
	name, tag, digest := request.reference()
	switch {
	case digest != "": // Given a tag as well, Helm's client would ignore the digest.
		folder, _ := path.Split(reference)
		reference = folder + name + "@" + digest
	case tag != "":
	case request.namesTag():
		reference += ":" + request.Version
	default:
		tags, err := client.tags(reference)
		if err != nil {
			return found, "", fmt.Errorf("cannot list the versions of %s: %w", request.URL, err)
		}
		var version string
		if version, newer, err = request.choose(name, tags); err != nil {
			return found, "", err
		}
		reference += ":" + version
	}
	found, err = l.archives.Get(fmt.Sprint(reference, request.Verify), func() (archive, error) {
		pulled, err := client.pull(reference, request.Verify)
		if err != nil {
			err = fmt.Errorf("cannot pull oci://%s: %w", reference, err)
		}
		return pulled, err
	})
	return found, newer, err
}

func (l *Loader) registryClient(request Request, entry *repo.Entry) (registryClient, error) {
	options := []registry.ClientOption{
		registry.ClientOptCredentialsFile(l.settings.RegistryConfig),
		registry.ClientOptEnableCache(true),
	}
	if declared := request.RepositoryFor(request.URL); declared != nil && declared.PlainHTTP {
		options = append(options, registry.ClientOptPlainHTTP())
	}
	if entry.Username != "" {
		host, _, _ := strings.Cut(strings.TrimPrefix(request.URL, "oci://"), "/")
		options = append(options, registry.ClientOptBasicAuthForHost(host, entry.Username, entry.Password))
	}
	files := transport.TLSConfig{CertFile: entry.CertFile, KeyFile: entry.KeyFile, Insecure: entry.InsecureSkipTLSverify}
	if !files.Insecure { // Helm takes both, and client-go would not.
		files.CAFile = entry.CAFile
	}
	tls, err := transport.TLSConfigFor(&transport.Config{TLS: files})
	if err != nil {
		return registryClient{}, fmt.Errorf("repository %s: %w", entry.URL, err)
	}
	next := http.DefaultTransport
	if tls != nil {
		next = &http.Transport{TLSClientConfig: tls, Proxy: http.ProxyFromEnvironment}
	}
	budget := &bounded.Budget{Limit: bounded.Size} // For all answers, since a list of tags may have endless pages.
	limited := &bounded.Transport{
		Next: retry.NewTransport(next), Time: bounded.Time, Budget: func() *bounded.Budget { return budget },
	}
	client, err := registry.NewClient(append(options, registry.ClientOptHTTPClient(&http.Client{Transport: limited}))...)
	return registryClient{client}, err
}

// A registryClient also limits the time of all requests of one call, with that of a credential helper.
type registryClient struct{ helm *registry.Client }

func (c registryClient) tags(reference string) ([]string, error) {
	return bounded.Within(context.Background(), bounded.Time, "the registry", func() ([]string, error) {
		return c.helm.Tags(reference)
	})
}

func (c registryClient) pull(reference string, withProvenance bool) (archive, error) {
	return bounded.Within(context.Background(), bounded.Time, "the registry", func() (archive, error) {
		pulled, err := c.helm.Pull(reference,
			registry.PullOptWithProv(withProvenance), registry.PullOptIgnoreMissingProv(true))
		if err != nil {
			return archive{}, err
		}
		return archive{pulled.Chart.Data, pulled.Prov.Data}, nil
	})
}
