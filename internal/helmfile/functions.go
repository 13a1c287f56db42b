package helmfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/program"
	"github.com/kubectlrelease/kubectl-release/internal/vals"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// commonFunctions are sprig's, and those of helmfile that are the same in every folder.
func (e *evaluator) commonFunctions() template.FuncMap {
	functions := sprig.TxtFuncMap()
	derive := functions["derivePassword"].(func(uint32, string, string, string, string) string)
	maps.Copy(functions, template.FuncMap{
		// It takes a tenth of a second on purpose, and each file that names an environment's values calls it anew.
		"derivePassword": func(counter uint32, kind, password, user, site string) (string, error) {
			key := fmt.Sprintf("derive %d %q", counter, []string{kind, password, user, site})
			return e.texts.Get(key, func() (string, error) { return derive(counter, kind, password, user, site), nil })
		},
		"sprigGet":       functions["get"],
		"get":            get,
		"getOrNil":       func(path string, from any) (any, error) { return get(path, nil, from) },
		"setValueAtPath": setValueAtPath,
		"toYaml":         toYAML,
		"fromYaml":       fromYAML,
		"required":       required,
		"requiredEnv":    e.requiredEnv,
	})
	return functions
}

// localFunctions are those of one template, which start from its folder.
func (e *evaluator) localFunctions(own *template.Template, at site) template.FuncMap {
	f, nested := folder{e, at}, at
	nested.depth++
	return template.FuncMap{
		"exec": func(name string, args []any, input ...string) (string, error) {
			return f.exec(nil, name, args, input...)
		},
		"envExec":          f.exec,
		"readFile":         f.readFile,
		"readDir":          f.readDir,
		"readDirEntries":   f.readDirEntries,
		"isFile":           func(path string) bool { return f.is(path, fs.FileMode.IsRegular) },
		"isDir":            func(path string) bool { return f.is(path, fs.FileMode.IsDir) },
		"fetchSecretValue": f.fetch,
		"expandSecretRefs": f.expandReferences,
		"tpl": func(content string, data any) (string, error) {
			t, err := e.parse("tpl", content, nested)
			if err := cmp.Or(err, nested.checkDepth()); err != nil {
				return "", err
			}
			return call(t, data)
		},
		"include": e.includeFor(own, nested),
	}
}

// A folder has the functions that read files or run programs.
type folder struct {
	*evaluator
	site
}

func (f folder) exec(env map[string]any, name string, args []any, input ...string) (string, error) {
	if f.noExec {
		return "", errors.New("a hook's template is filled in by the plan, which runs nothing for it; call that in the hook")
	}
	call := program.Call{Name: name, Dir: f.dir, Input: strings.Join(input, "")}
	for _, arg := range args {
		call.Args = append(call.Args, fmt.Sprint(arg))
	}
	for _, variable := range slices.Sorted(maps.Keys(env)) {
		call.Env = append(call.Env, fmt.Sprint(variable, "=", env[variable]))
	}
	return f.run(call)
}

func (f folder) readFile(path string) (string, error) {
	content, err := f.settings.Files.ReadFile(yamlfile.FromDir(f.dir, path))
	return string(content), err
}

func (f folder) readDirEntries(path string) ([]fs.DirEntry, error) {
	return os.ReadDir(yamlfile.FromDir(f.dir, path))
}

// readDir returns the paths of a folder's files, which begin as the given one does.
func (f folder) readDir(path string) (files []string, _ error) {
	entries, err := f.readDirEntries(path)
	for _, entry := range entries {
		if !entry.IsDir() {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	return files, err
}

func (f folder) is(path string, kind func(fs.FileMode) bool) bool {
	info, err := os.Stat(yamlfile.FromDir(f.dir, path))
	return err == nil && kind(info.Mode())
}

func (f folder) fetch(text string) (value any, _ error) {
	if !vals.HasReference(text) {
		return text, nil
	}
	resolved, err := f.resolve(f.stateDir, text)
	if err == nil {
		err = withTextKeys(resolved).Decode(&value)
	}
	return f.secret(value), err
}

func (f folder) expandReferences(tree map[string]any) (_ any, err error) {
	expanded := diff.Rewrite(nil, tree, func(_ diff.Path, scalar any) any {
		if text, isText := scalar.(string); isText && err == nil {
			scalar, err = f.fetch(text)
		}
		return scalar
	})
	return expanded, err
}

func (e *evaluator) requiredEnv(name string) (string, error) {
	if value := os.Getenv(name); value != "" {
		return value, nil
	}
	if e.leaveOut("the environment variable " + name) {
		return placeholder, nil
	}
	return "", fmt.Errorf("the environment variable %s is unset or empty; set it", name)
}

func required(message string, value any) (any, error) {
	if value == nil || value == "" {
		return nil, errors.New(message)
	}
	return value, nil
}

// get is called with a path, perhaps a default, and the map or struct to look in.
func get(path string, args ...any) (any, error) {
	if len(args) != 1 && len(args) != 2 {
		return nil, errors.New(`write get "a.b" .Values, or with a default get "a.b" 1 .Values`)
	}
	found := reflect.ValueOf(args[len(args)-1])
	for key := range strings.SplitSeq(path, ".") {
		if path == "" {
			break
		}
		for found.Kind() == reflect.Interface || found.Kind() == reflect.Pointer {
			found = found.Elem()
		}
		switch {
		case found.Kind() == reflect.Map && found.Type().Key().Kind() == reflect.String:
			found = found.MapIndex(reflect.ValueOf(key))
		case found.Kind() == reflect.Struct:
			found = found.FieldByName(key)
		default:
			found = reflect.Value{}
		}
	}
	switch {
	case found.IsValid() && found.CanInterface():
		return found.Interface(), nil
	case len(args) == 2:
		return args[0], nil
	default:
		return nil, fmt.Errorf("there is no value at %s; define it, or give get a default", path)
	}
}

func setValueAtPath(path string, value any, tree map[string]any) (map[string]any, error) {
	keys := strings.Split(path, ".")
	parent, _ := diff.Fields(keys[:len(keys)-1]...).In(tree)
	fields, isMap := parent.(map[string]any)
	if !isMap {
		return nil, fmt.Errorf("no map leads to %s", path)
	}
	fields[keys[len(keys)-1]] = value
	return tree, nil
}

func toYAML(value any) (string, error) {
	text, err := yamlfile.Marshal(value)
	return string(text), err
}

func fromYAML(text string) (value any, _ error) {
	documents, err := yamlfile.Parse("fromYaml", []byte(text))
	if err != nil || len(documents) == 0 {
		return nil, err
	}
	err = withTextKeys(documents[0]).Decode(&value)
	return value, err
}
