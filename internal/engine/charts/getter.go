package charts

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"helm.sh/helm/v3/pkg/getter"
	"helm.sh/helm/v3/pkg/plugin"
	"helm.sh/helm/v3/pkg/repo"
	cli4 "helm.sh/helm/v4/pkg/cli"
	getter4 "helm.sh/helm/v4/pkg/getter"
)

// get fetches an address with the credentials of a repository. The options are for HTTP.
func (l *Loader) get(entry *repo.Entry, address string, options ...getter.Option) ([]byte, error) {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	var body *bytes.Buffer
	if downloader := l.helm4Plugin(parsed.Scheme); downloader != nil {
		body, err = getWithHelm4(downloader, entry, address)
	} else {
		body, err = l.getWithHelm3(parsed.Scheme, entry, address, options)
	}
	if err != nil {
		return nil, err
	}
	return body.Bytes(), nil
}

// helm4Plugin returns the plugin, in either format, that Helm 4 has for a scheme, or nil.
func (l *Loader) helm4Plugin(scheme string) getter4.Getter {
	if _, err := getter4.Getters().ByScheme(scheme); err == nil {
		return nil // It is built in.
	}
	settings := cli4.New()
	for _, settings.PluginsDirectory = range filepath.SplitList(l.settings.PluginsDirectory) {
		if downloader, err := getter4.All(settings).ByScheme(scheme); err == nil {
			return downloader
		}
	}
	return nil
}

func getWithHelm4(downloader getter4.Getter, entry *repo.Entry, address string) (*bytes.Buffer, error) {
	body, err := downloader.Get(address,
		getter4.WithURL(entry.URL),
		getter4.WithBasicAuth(entry.Username, entry.Password),
		getter4.WithPassCredentialsAll(entry.PassCredentialsAll),
		getter4.WithTLSClientConfig(entry.CertFile, entry.KeyFile, entry.CAFile),
		getter4.WithInsecureSkipVerifyTLS(entry.InsecureSkipTLSverify),
	)
	return body, cmp.Or(errors.Unwrap(err), err) // Helm's wrapping dumps the plugin's whole struct.
}

func (l *Loader) getWithHelm3(
	scheme string, entry *repo.Entry, address string, options []getter.Option,
) (*bytes.Buffer, error) {
	client, err := append(getter.Getters(), l.helm3Plugins()...).ByScheme(scheme)
	if err != nil {
		return nil, fmt.Errorf("%w; a Helm downloader plugin can add it", err)
	}
	return client.Get(address, append(options,
		getter.WithURL(entry.URL), // Credentials go to this host only.
		getter.WithBasicAuth(entry.Username, entry.Password),
		getter.WithPassCredentialsAll(entry.PassCredentialsAll),
		getter.WithTLSClientConfig(entry.CertFile, entry.KeyFile, entry.CAFile),
		getter.WithInsecureSkipVerifyTLS(entry.InsecureSkipTLSverify),
	)...)
}

// helm3Plugins returns the downloaders that Helm 3 can load. Helm 4 refuses some, such
// as one of version v1.0. Each is loaded alone, since Helm 3 drops all over one fault.
func (l *Loader) helm3Plugins() (providers getter.Providers) {
	for _, dir := range filepath.SplitList(l.settings.PluginsDirectory) {
		folders, _ := os.ReadDir(dir) // There may be no plugins.
		for _, folder := range folders {
			loaded, err := plugin.LoadDir(filepath.Join(dir, folder.Name()))
			if err != nil {
				continue
			}
			for _, downloader := range loaded.Metadata.Downloaders {
				providers = append(providers, getter.Provider{
					Schemes: downloader.Protocols,
					New:     getter.NewPluginGetter(downloader.Command, l.settings, loaded.Metadata.Name, loaded.Dir),
				})
			}
		}
	}
	return providers
}
