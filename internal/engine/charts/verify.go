package charts

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"helm.sh/helm/v3/pkg/downloader"
)

// verify checks an archive against its provenance file, which names it.
func verify(found archive, name, keyring string) error {
	if len(found.provenance) == 0 {
		return fmt.Errorf("chart %s cannot be verified: it has no provenance file", name)
	}
	if keyring == "" {
		home, _ := os.UserHomeDir() // Without one, the keyring is reported as missing.
		keyring = filepath.Join(cmp.Or(os.Getenv("GNUPGHOME"), filepath.Join(home, ".gnupg")), "pubring.gpg")
	}
	dir, err := os.MkdirTemp("", "kubectl-release-verify-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, filepath.Base(name))
	err = errors.Join(os.WriteFile(path, found.content, 0o600), os.WriteFile(path+".prov", found.provenance, 0o600))
	if err != nil {
		return err
	}
	if _, err := downloader.VerifyChart(path, keyring); err != nil {
		return fmt.Errorf("chart %s fails verification: %w", name, err)
	}
	return nil
}
