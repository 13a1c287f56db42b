package e2e

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/rogpeppe/go-internal/txtar"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	helmregistry "helm.sh/helm/v3/pkg/registry"
	"helm.sh/helm/v3/pkg/repo"
	"k8s.io/client-go/util/cert"
)

// An upgradeSite is the folder in which command lines run, which they only read, and the servers that they name:
//
//	$REPO      serves the folder, with an index of the chart app in upgradeVersions
//	$PRIVATE   does so with TLS, which ca.pem vouches for, to $LOGIN
//	$OCI       is a registry without TLS that holds the same versions, for $LOGIN
type upgradeSite struct {
	dir string
	env []string
}

var upgradeVersions = []string{"1.0.0", "1.1.0", "2.0.0", "3.0.0-rc.1"}

func newUpgradeSite(t *testing.T) upgradeSite {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	files, err := txtar.ParseFile("testdata/upgrade/lines/files.txtar")
	must(err)
	must(txtar.Write(files, dir))
	must(os.CopyFS(filepath.Join(dir, "v2/templates"), os.DirFS(filepath.Join(dir, "v1/templates"))))

	folder := http.FileServer(http.Dir(dir))
	public, private := httptest.NewServer(folder), httptest.NewUnstartedServer(behindLogin(folder))
	private.Config.ErrorLog = log.New(io.Discard, "", 0) // A handshake is meant to fail.
	private.StartTLS()
	oci := httptest.NewServer(behindLogin(registry.New(registry.Logger(log.New(io.Discard, "", 0)))))
	for _, server := range []*httptest.Server{public, private, oci} {
		t.Cleanup(server.Close)
	}
	authority, err := cert.EncodeCertificates(private.Certificate())
	must(err)
	must(os.WriteFile(filepath.Join(dir, "ca.pem"), authority, 0o600))
	must(publishVersions(dir, oci.Listener.Addr().String()))
	return upgradeSite{dir, []string{
		"REPO=" + public.URL, "PRIVATE=" + private.URL, "OCI=oci://" + oci.Listener.Addr().String(),
		"LOGIN=--username " + repositoryUser + " --password " + repositoryPassword,
	}}
}

func behindLogin(handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != repositoryUser || password != repositoryPassword {
			w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
			http.Error(w, "who is there?", http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	})
}

// publishVersions uses Helm's library, since each start of its program costs as much as a line under test.
func publishVersions(dir, registryHost string) error {
	c, err := loader.Load(filepath.Join(dir, "v1"))
	if err != nil {
		return err
	}
	client, err := helmregistry.NewClient(
		helmregistry.ClientOptPlainHTTP(), helmregistry.ClientOptCredentialsFile(filepath.Join(dir, "logins.json")),
		helmregistry.ClientOptBasicAuthForHost(registryHost, repositoryUser, repositoryPassword))
	if err != nil {
		return err
	}
	for _, c.Metadata.Version = range upgradeVersions {
		path, err := chartutil.Save(c, dir)
		if err != nil {
			return err
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if _, err := client.Push(content, registryHost+"/app:"+c.Metadata.Version); err != nil {
			return err
		}
	}
	index, err := repo.IndexDirectory(dir, "")
	if err != nil {
		return err
	}
	index.SortEntries()
	return index.WriteFile(filepath.Join(dir, "index.yaml"), 0o600)
}
