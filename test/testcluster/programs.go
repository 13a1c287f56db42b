package testcluster

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// BinVariable names a folder that has the programs, which are then not installed.
const BinVariable = "KUBECTL_RELEASE_TEST_BIN"

// A Program is an executable that the tests or the demo run.
type Program struct {
	// Name is its name in the folder of BinVariable, and file its real one.
	Name, file string
	// conda is the conda-forge package that has it.
	conda string
	// url is its makers' download: the program, or a .tar.gz that holds it.
	url string
}

// VersionVariable names the version of Kubernetes to run, in place of the newest that is tested.
const VersionVariable = "KUBECTL_RELEASE_TEST_KUBERNETES"

var kubernetesVersion = cmp.Or(os.Getenv(VersionVariable), "1.34.3")

// The programs that Find can get.
var (
	Etcd = Program{"etcd", "etcd", "etcd",
		"https://github.com/etcd-io/etcd/releases/download/v3.6.5/etcd-v3.6.5-{os}-{arch}.tar.gz"}
	APIServer         = kubernetesProgram("kube-apiserver", "kubernetes-server")
	ControllerManager = kubernetesProgram("kube-controller-manager", "kubernetes-server")
	Kubectl           = kubernetesProgram("kubectl", "kubernetes-client")
	Sops              = Program{"sops", "sops", "go-sops",
		"https://github.com/getsops/sops/releases/download/v3.11.0/sops-v3.11.0.{os}.{arch}"}
	AgeKeygen = Program{"age-keygen", "age-keygen", "age",
		"https://github.com/FiloSottile/age/releases/download/v1.2.1/age-v1.2.1-{os}-{arch}.tar.gz"}
	Helmfile = Program{"helmfile", "helmfile", "helmfile=1.5.2",
		"https://github.com/helmfile/helmfile/releases/download/v1.5.2/helmfile_1.5.2_{os}_{arch}.tar.gz"}
	Kustomize = Program{"kustomize", "kustomize", "kustomize=5.7.1",
		"https://github.com/kubernetes-sigs/kustomize/releases/download/kustomize/v5.7.1/" +
			"kustomize_v5.7.1_{os}_{arch}.tar.gz"}
	Helm3 = helmProgram("helm3", "3.19.0")
	Helm4 = helmProgram("helm4", "4.2.0")
)

func kubernetesProgram(name, conda string) Program {
	return Program{name, name, conda + "=" + kubernetesVersion,
		"https://dl.k8s.io/release/v" + kubernetesVersion + "/bin/{os}/{arch}/" + name}
}

func helmProgram(name, version string) Program {
	return Program{name, "helm", "kubernetes-helm=" + version,
		"https://get.helm.sh/helm-v" + version + "-{os}-{arch}.tar.gz"}
}

// Find returns the path of a program. It installs it in the user's cache folder
// first, if need be: with conda if there is one, or else from its makers.
func Find(ctx context.Context, p Program) (string, error) {
	if dir := os.Getenv(BinVariable); dir != "" {
		path, err := filepath.Abs(filepath.Join(dir, p.Name))
		if err == nil && !exists(path) {
			err = fmt.Errorf("%s is set, and %s is missing", BinVariable, path)
		}
		return path, err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(cache, "kubectl-release-test", strings.ReplaceAll(p.conda, "=", "-"))
	if err := os.MkdirAll(filepath.Dir(prefix), 0o750); err != nil {
		return "", err
	}
	unlock, err := lockedfile.MutexAt(prefix + ".lock").Lock() // The tests of several packages run at once.
	if err != nil {
		return "", err
	}
	defer unlock()
	path := filepath.Join(prefix, "bin", p.file)
	// The marker comes last, so that a broken installation is done again.
	marker := path + ".installed"
	if exists(marker) {
		return path, nil
	}
	fmt.Fprintf(os.Stderr, "Installing %s in %s\n", p.Name, prefix)
	if conda := findConda(); conda != "" {
		err = installWithConda(ctx, conda, p.conda, prefix)
	} else {
		err = download(ctx, strings.NewReplacer("{os}", runtime.GOOS, "{arch}", runtime.GOARCH).Replace(p.url), path)
	}
	if err != nil {
		return "", fmt.Errorf("installing %s: %w (%s can name a folder that has it)", p.Name, err, BinVariable)
	}
	return path, os.WriteFile(marker, nil, 0o600)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func findConda() string {
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

func installWithConda(ctx context.Context, conda, spec, prefix string) error {
	verb := "install"
	if !exists(filepath.Join(prefix, "conda-meta")) {
		verb = "create"
		if err := os.RemoveAll(prefix); err != nil {
			return err
		}
	}
	output, err := exec.CommandContext(ctx, conda, verb, "--yes", "--quiet", "--prefix", prefix,
		"--override-channels", "--channel", "conda-forge", spec).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}
