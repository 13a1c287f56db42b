package charts

import (
	"fmt"
	"net/url"

	"helm.sh/helm/v3/pkg/getter"
	"helm.sh/helm/v3/pkg/registry"
	"helm.sh/helm/v3/pkg/repo"

	"github.com/kubectlrelease/kubectl-release/internal/bounded"
)

// get fetches an address with the credentials of a repository. The options are for HTTP.
func (l *Loader) get(entry *repo.Entry, address string, options ...getter.Option) ([]byte, error) {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	if parsed.Scheme == registry.OCIScheme {
		return nil, fmt.Errorf("%s is in a registry, which holds only charts", address)
	}
	client, err := getter.Getters().ByScheme(parsed.Scheme)
	if err != nil {
		return l.getWithPlugin(parsed.Scheme, entry, address)
	}
	body, err := client.Get(address, append(options,
		getter.WithURL(entry.URL), // Credentials go to this host only.
		getter.WithBasicAuth(entry.Username, entry.Password),
		getter.WithPassCredentialsAll(entry.PassCredentialsAll),
		getter.WithTLSClientConfig(entry.CertFile, entry.KeyFile, entry.CAFile),
		getter.WithInsecureSkipVerifyTLS(entry.InsecureSkipTLSverify),
		getter.WithMaxResponseBodySize(bounded.Size),
		getter.WithTimeout(bounded.Time),
	)...)
	if err != nil {
		return nil, err
	}
	return body.Bytes(), nil
}

// Fetch returns what an address holds. It sends no credentials but those in the address.
func (l *Loader) Fetch(address string) ([]byte, error) {
	return l.get(&repo.Entry{URL: address}, address)
}
