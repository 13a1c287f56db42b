package helmfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"text/template"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/program"
	"github.com/kubectlrelease/kubectl-release/internal/sops"
)

// placeholder stands in for what was left out.
const placeholder = "placeholder"

// An evaluator runs templates, and gives them all that lies beyond their text: files, secrets and programs.
// It is safe for concurrent use.
type evaluator struct {
	*cache
	// standIns puts other texts in place of secrets, to show what depends on them. It runs nothing anew.
	standIns bool
	// functions are those of templates that do not depend on where they run.
	functions func() template.FuncMap
}

// A cache is what has been read, so that nothing is decrypted twice.
type cache struct {
	settings Settings
	// sawSecrets says that a template may have seen one.
	sawSecrets atomic.Bool
	trees      parallel.Memo[string, map[string]any]
	texts      parallel.Memo[string, string]
	references parallel.Memo[string, *yaml.Node]
	// outputs holds what each call of a program last printed.
	outputs sync.Map
	// leftOutMutex serialises the calls of OnLeftOut.
	leftOutMutex sync.Mutex
}

func newEvaluator(settings Settings) *evaluator { return (&cache{settings: settings}).evaluator(false) }

func (e *evaluator) withStandIns() *evaluator { return e.cache.evaluator(true) }

func (c *cache) evaluator(standIns bool) *evaluator {
	e := &evaluator{cache: c, standIns: standIns}
	e.functions = sync.OnceValue(e.commonFunctions)
	return e
}

// leaveOut reports whether a placeholder may stand in for something, and tells that it does.
func (e *evaluator) leaveOut(what string) bool {
	if e.settings.OnLeftOut == nil {
		return false
	}
	e.leftOutMutex.Lock()
	defer e.leftOutMutex.Unlock()
	e.settings.OnLeftOut(what)
	return true
}

// secret takes note of a tree of secrets on its way to templates, and returns what they are to see.
func (e *evaluator) secret(tree any) any {
	e.sawSecrets.Store(true)
	return diff.Rewrite(nil, tree, func(_ diff.Path, scalar any) any {
		switch scalar := scalar.(type) {
		case string:
			if e.standIns {
				return strings.Map(nextCharacter, scalar)
			}
			if e.settings.OnSecret != nil {
				e.settings.OnSecret(scalar)
			}
		case int:
			if e.standIns {
				return scalar + 1
			}
			const leastPIN = 100000 // A smaller one is likely a port or a count.
			if e.settings.OnSecret != nil && scalar >= leastPIN {
				e.settings.OnSecret(strconv.Itoa(scalar))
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
func (e *evaluator) run(call program.Call) (string, error) {
	for _, variable := range forbiddingPrograms {
		if forbidden, _ := strconv.ParseBool(os.Getenv(variable)); forbidden { // As helmfile reads it.
			return "", fmt.Errorf("%s forbids running %s", variable, call.Name)
		}
	}
	if e.settings.NoPrograms {
		return "", errNoPrograms
	}
	key := fmt.Sprintf("%#v", call)
	if e.standIns {
		if output, ran := e.outputs.Load(key); ran {
			return output.(string), nil
		}
		return placeholder, nil // Its input depends on a secret, so its output counts as one.
	}
	output, err := e.settings.Earlier.of(key, call)
	e.outputs.Store(key, output)
	return output, err
}

// readValues returns the text of a file of values: decrypted if it is secret, and rendered if it is a template.
func (e *evaluator) readValues(path string, secret bool, stateDir string, data func() any) (source text, err error) {
	files := e.settings.Files
	if secret {
		files = nil
	}
	content, err := files.ReadFile(path)
	source = text{file: path, content: string(content)}
	if err == nil && secret && sopsMark.Match(content) {
		source.content, err = e.texts.Get(path, func() (string, error) { return e.decrypt(source) })
	}
	if err != nil || !strings.HasSuffix(path, ".gotmpl") {
		return source, err
	}
	return e.render(source, site{dir: filepath.Dir(path), stateDir: stateDir}, data())
}

// sopsMark matches a file that sops has encrypted. Another is taken as it is, as after git-crypt has unlocked it.
var sopsMark = regexp.MustCompile(`ENC\[AES256_GCM,`)

func (e *evaluator) decrypt(encrypted text) (string, error) {
	plain, err := "", errNoPrograms
	if !e.settings.NoPrograms {
		plain, _, err = sops.Value(encrypted.file, "")
	}
	if err != nil && e.leaveOut("the secrets in "+encrypted.file) {
		return encrypted.content, nil // sops leaves the keys readable, and the encrypted values will do.
	}
	return plain, err
}
