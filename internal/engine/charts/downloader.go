package charts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"helm.sh/helm/v3/pkg/plugin"
	"helm.sh/helm/v3/pkg/repo"
	cli4 "helm.sh/helm/v4/pkg/cli"
	getter4 "helm.sh/helm/v4/pkg/getter"
	"sigs.k8s.io/yaml"

	"github.com/kubectlrelease/kubectl-release/internal/bounded"
	"github.com/kubectlrelease/kubectl-release/internal/program"
)

// getWithPlugin runs a plugin's program itself, since Helm would put no limit on it.
func (l *Loader) getWithPlugin(scheme string, entry *repo.Entry, address string) ([]byte, error) {
	folders := filepath.SplitList(l.settings.PluginsDirectory)
	for _, folder := range folders {
		plugins, _ := os.ReadDir(folder) // There may be none.
		for _, p := range plugins {
			if d, ok := readDownloader(filepath.Join(folder, p.Name()), scheme); ok {
				return d.get(l.settings.EnvVars(), entry, address)
			}
		}
	}
	settings := cli4.New()
	for _, settings.PluginsDirectory = range folders {
		if module, err := getter4.All(settings).ByScheme(scheme); err == nil {
			return bounded.Within(context.Background(), bounded.Time, "the plugin for "+scheme,
				func() ([]byte, error) { return getWithHelm4(module, entry, address) })
		}
	}
	return nil, fmt.Errorf("scheme %q not supported; a Helm downloader plugin can add it", scheme)
}

// A pluginProgram is the program that a Helm plugin has for a scheme.
type pluginProgram struct {
	plugin, dir string
	command     string
	args        []string
}

// readDownloader reads a plugin in the format of Helm 3 or of Helm 4. A broken one serves no scheme.
func readDownloader(dir, scheme string) (_ pluginProgram, found bool) {
	var metadata struct {
		Name          string
		Downloaders   []plugin.Downloaders
		RuntimeConfig struct {
			ProtocolCommands []struct {
				Protocols       []string
				PlatformCommand []plugin.PlatformCommand
			}
		}
	}
	text, err := os.ReadFile(filepath.Join(dir, plugin.PluginFileName))
	if err != nil || yaml.Unmarshal(text, &metadata) != nil {
		return pluginProgram{}, false
	}
	var commands []plugin.PlatformCommand
	for _, d := range metadata.Downloaders {
		if slices.Contains(d.Protocols, scheme) {
			commands = append(commands, plugin.PlatformCommand{Command: d.Command})
		}
	}
	for _, d := range metadata.RuntimeConfig.ProtocolCommands {
		if slices.Contains(d.Protocols, scheme) {
			commands = append(commands, d.PlatformCommand...)
		}
	}
	command, args, err := plugin.PrepareCommands(commands, false, nil)
	return pluginProgram{metadata.Name, dir, command, args}, err == nil
}

// get gives the program the arguments and the environment that Helm would.
func (d pluginProgram) get(env map[string]string, entry *repo.Entry, address string) ([]byte, error) {
	env["HELM_PLUGIN_NAME"] = d.plugin
	env["HELM_PLUGIN_DIR"] = d.dir
	env["HELM_PLUGIN_USERNAME"] = entry.Username
	env["HELM_PLUGIN_PASSWORD"] = entry.Password
	env["HELM_PLUGIN_PASS_CREDENTIALS_ALL"] = strconv.FormatBool(entry.PassCredentialsAll)
	call := program.Call{
		Name:  filepath.Join(d.dir, d.command),
		Args:  append(d.args, entry.CertFile, entry.KeyFile, entry.CAFile, address),
		Limit: bounded.Size,
	}
	for name, value := range env {
		call.Env = append(call.Env, name+"="+value)
	}
	content, err := call.Output()
	if err != nil {
		return nil, fmt.Errorf("plugin %q exited with error: %w", d.plugin, err)
	}
	return []byte(content), nil
}

// getWithHelm4 is for a plugin that is a WebAssembly module.
func getWithHelm4(module getter4.Getter, entry *repo.Entry, address string) ([]byte, error) {
	body, err := module.Get(address,
		getter4.WithURL(entry.URL),
		getter4.WithBasicAuth(entry.Username, entry.Password),
		getter4.WithPassCredentialsAll(entry.PassCredentialsAll),
		getter4.WithTLSClientConfig(entry.CertFile, entry.KeyFile, entry.CAFile),
		getter4.WithInsecureSkipVerifyTLS(entry.InsecureSkipTLSverify),
	)
	if err != nil {
		return nil, cmp.Or(errors.Unwrap(err), err) // Helm's wrapping dumps the plugin's whole struct.
	}
	return body.Bytes(), nil
}
