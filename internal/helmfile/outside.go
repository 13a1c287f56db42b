package helmfile

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"text/template"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/program"
	"github.com/kubectlrelease/kubectl-release/internal/sops"
	"github.com/kubectlrelease/kubectl-release/internal/vals"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// placeholder stands in for what was left out.
const placeholder = "placeholder"

// outside is all that a helmfile reads beyond its own text: files, secrets and programs.
// It is safe for concurrent use.
type outside struct {
	*reading
	// standIns puts other texts in place of secrets, to show what depends on them. It runs nothing anew.
	standIns bool
	// functions are those of templates that do not depend on where they run.
	functions func() template.FuncMap
}

// reading is what has been read, so that nothing is decrypted or run twice.
type reading struct {
	settings Settings
	// sawSecrets says that a template may have seen one.
	sawSecrets atomic.Bool
	trees      memo[map[string]any]
	texts      memo[string]
	references memo[*yaml.Node]
	// telling lets the callbacks of the settings be called by one goroutine at a time.
	telling sync.Mutex
}

func newOutside(settings Settings) *outside { return (&reading{settings: settings}).outside(false) }

func (o *outside) withStandIns() *outside { return o.reading.outside(true) }

func (r *reading) outside(standIns bool) *outside {
	o := &outside{reading: r, standIns: standIns}
	o.functions = sync.OnceValue(o.commonFunctions)
	return o
}

// A memo computes each key's result once.
type memo[T any] struct{ results sync.Map }

func (m *memo[T]) get(key string, compute func() (T, error)) (T, error) {
	once, _ := m.results.LoadOrStore(key, sync.OnceValues(compute))
	return once.(func() (T, error))()
}

// leaveOut reports whether a placeholder may stand in for something, and tells that it does.
func (o *outside) leaveOut(what string) bool {
	o.telling.Lock()
	defer o.telling.Unlock()
	if o.settings.OnLeftOut != nil {
		o.settings.OnLeftOut(what)
	}
	return o.settings.OnLeftOut != nil
}

// secret takes note of a tree of secrets on its way to templates, and returns what they are to see.
func (o *outside) secret(tree any) any {
	o.sawSecrets.Store(true)
	return diff.Rewrite(nil, tree, func(_ diff.Path, scalar any) any {
		switch scalar := scalar.(type) {
		case string:
			if o.standIns {
				return strings.Map(nextCharacter, scalar)
			}
			if o.settings.OnSecret != nil {
				o.settings.OnSecret(scalar)
			}
		case int:
			if o.standIns {
				return scalar + 1
			}
		}
		return scalar
	})
}

// nextCharacter keeps a secret's form, which a template may insist on.
func nextCharacter(c rune) rune {
	for _, run := range [][2]rune{{'a', 'z'}, {'A', 'Z'}, {'0', '9'}} {
		if run[0] <= c && c <= run[1] {
			return run[0] + (c-run[0]+1)%(run[1]-run[0]+1)
		}
	}
	return c
}

var forbiddingPrograms = []string{"HELMFILE_DISABLE_INSECURE_FEATURES", "HELMFILE_DISABLE_INSECURE_TEMPLATE_FUNCTIONS"}

var errNoPrograms = errors.New("no program is run for this command")

// run returns what a program of a template prints.
func (o *outside) run(call program.Call) (string, error) {
	for _, variable := range forbiddingPrograms {
		if os.Getenv(variable) == "true" {
			return "", fmt.Errorf("%s forbids running %s", variable, call.Name)
		}
	}
	if o.settings.NoPrograms {
		return "", errNoPrograms
	}
	key := fmt.Sprintf("%q", call)
	if _, ran := o.texts.results.Load(key); o.standIns && !ran { // It was given a secret, and so gives one.
		return placeholder, nil
	}
	return o.texts.get(key, call.Output)
}

// resolve returns what a text with references stands for.
func (o *outside) resolve(dir, text string) (*yaml.Node, error) {
	return o.references.get(dir+"\n"+text, func() (*yaml.Node, error) {
		resolved, err := []*yaml.Node(nil), errNoPrograms
		if !o.settings.NoPrograms && !o.standIns {
			resolved, err = vals.Resolve(dir, text)
		}
		if err == nil {
			return resolved[0], nil
		}
		if o.standIns || o.leaveOut("the reference "+text) {
			// It differs where the reference does, so that pointing it elsewhere is a change.
			return yamlfile.String(fmt.Sprintf("%s-%.4x", placeholder, sha256.Sum256([]byte(text))), 0), nil
		}
		return nil, err
	})
}

// readValues returns the text of a file of values: decrypted if it is secret, and rendered if it is a template.
func (o *outside) readValues(path string, secret bool, stateDir string, data func() any) (source text, err error) {
	content, err := yamlfile.ReadFile(path)
	source = text{file: path, content: string(content)}
	if err == nil && secret && sopsMark.Match(content) {
		source.content, err = o.texts.get(path, func() (string, error) { return o.decrypt(source) })
	}
	if err != nil || !strings.HasSuffix(path, ".gotmpl") {
		return source, err
	}
	return o.render(source, site{dir: filepath.Dir(path), stateDir: stateDir}, data())
}

// sopsMark matches a file that sops has encrypted. Another is taken as it is, as after git-crypt has unlocked it.
var sopsMark = regexp.MustCompile(`ENC\[AES256_GCM,`)

func (o *outside) decrypt(encrypted text) (string, error) {
	plain, err := "", errNoPrograms
	if !o.settings.NoPrograms {
		plain, _, err = sops.Value(encrypted.file, "")
	}
	if err != nil && o.leaveOut("the secrets in "+encrypted.file) {
		return encrypted.content, nil // sops leaves the keys readable, and the encrypted values will do.
	}
	return plain, err
}
