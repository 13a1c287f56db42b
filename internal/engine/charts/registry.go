package charts

import (
	"fmt"
	"net/http"
	"path"
	"strings"

	"helm.sh/helm/v3/pkg/registry"
	"helm.sh/helm/v3/pkg/repo"
	"k8s.io/client-go/transport"
)

func (l *Loader) fromRegistry(request Request, entry *repo.Entry) (found archive, newer string, err error) {
	address := request.URL
	declared := request.RepositoryFor(address)
	reference := strings.TrimPrefix(address, "oci://")
	client, err := l.registryClient(entry, reference, declared != nil && declared.PlainHTTP)
	if err != nil {
		return found, "", err
	}

	folder, last := path.Split(reference)
	tagged, digest, hasDigest := strings.Cut(last, "@")
	name, _, hasTag := strings.Cut(tagged, ":")
	switch {
	case hasDigest: // Given a tag as well, Helm's client would ignore the digest.
		reference = folder + name + "@" + digest
	case hasTag:
	case request.namesTag():
		reference += ":" + request.Version
	default:
		tags, err := client.Tags(reference)
		if err != nil {
			return found, "", fmt.Errorf("cannot list the versions of %s: %w", address, err)
		}
		var version string
		if version, newer, err = request.choose(name, tags); err != nil {
			return found, "", err
		}
		reference += ":" + version
	}
	found, err = l.archives.get(fmt.Sprint(reference, request.Verify), func() (archive, error) {
		pulled, err := client.Pull(reference,
			registry.PullOptWithProv(request.Verify), registry.PullOptIgnoreMissingProv(true))
		if err != nil {
			return archive{}, fmt.Errorf("cannot pull oci://%s: %w", reference, err)
		}
		return archive{pulled.Chart.Data, pulled.Prov.Data}, nil
	})
	return found, newer, err
}

func (l *Loader) registryClient(entry *repo.Entry, reference string, plainHTTP bool) (*registry.Client, error) {
	options := []registry.ClientOption{
		registry.ClientOptCredentialsFile(l.settings.RegistryConfig),
		registry.ClientOptEnableCache(true),
	}
	if plainHTTP {
		options = append(options, registry.ClientOptPlainHTTP())
	}
	if entry.Username != "" {
		host, _, _ := strings.Cut(reference, "/")
		options = append(options, registry.ClientOptBasicAuthForHost(host, entry.Username, entry.Password))
	}
	files := transport.TLSConfig{CertFile: entry.CertFile, KeyFile: entry.KeyFile, Insecure: entry.InsecureSkipTLSverify}
	if !files.Insecure { // Helm takes both, and client-go would not.
		files.CAFile = entry.CAFile
	}
	tls, err := transport.TLSConfigFor(&transport.Config{TLS: files})
	if err != nil {
		return nil, fmt.Errorf("repository %s: %w", entry.URL, err)
	}
	if tls != nil {
		client := &http.Client{Transport: &http.Transport{TLSClientConfig: tls, Proxy: http.ProxyFromEnvironment}}
		options = append(options, registry.ClientOptHTTPClient(client))
	}
	return registry.NewClient(options...)
}
