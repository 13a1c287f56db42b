package charts

import (
	"fmt"
	"path"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/registry"
)

func (l *Loader) fromRegistry(request Request) (archive []byte, newer string, err error) {
	options := []registry.ClientOption{registry.ClientOptCredentialsFile(l.settings.RegistryConfig), registry.ClientOptEnableCache(true)}
	if request.PlainHTTP {
		options = append(options, registry.ClientOptPlainHTTP())
	}
	client, err := registry.NewClient(options...)
	if err != nil {
		return nil, "", err
	}

	reference := strings.TrimPrefix(request.URL, "oci://")
	if name := path.Base(reference); !strings.ContainsAny(name, ":@") {
		version := request.Version
		if _, notExact := semver.StrictNewVersion(strings.TrimPrefix(version, "v")); notExact != nil {
			tags, err := client.Tags(reference)
			if err != nil {
				return nil, "", fmt.Errorf("cannot list the versions of %s: %w", request.URL, err)
			}
			if version, newer, err = request.choose(name, tags); err != nil {
				return nil, "", err
			}
		}
		reference += ":" + version
	}
	archive, err = l.archives.get(reference, func() ([]byte, error) {
		pulled, err := client.Pull(reference)
		if err != nil {
			return nil, fmt.Errorf("cannot pull oci://%s: %w", reference, err)
		}
		return pulled.Chart.Data, nil
	})
	return archive, newer, err
}
