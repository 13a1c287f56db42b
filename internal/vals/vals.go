// Package vals resolves references such as ref+vault://kv/app#/token with the user's own vals
// program, and so with whatever backends and credentials that program has.
package vals

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/program"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

var reference = regexp.MustCompile(`ref\+[a-z0-9]+://`)

// HasReference reports whether vals would change a text.
func HasReference(text string) bool { return reference.MatchString(text) }

// Redact returns a reference without its parameters, which may hold credentials.
func Redact(text string) string {
	source, _, _ := strings.Cut(text, "?")
	return source
}

// Resolve returns what each text stands for, in one run of vals. That is a scalar, or for some
// references a map. Relative paths in references start from dir.
func Resolve(dir string, texts ...string) ([]*yaml.Node, error) {
	numbered := map[string]string{}
	for i, text := range texts {
		numbered["v"+strconv.Itoa(i)] = text
	}
	input, _ := json.Marshal(numbered) // It holds only strings.
	output, err := program.Call{Name: "vals", Args: []string{"eval", "-f", "-"}, Dir: dir, Input: string(input)}.Output()
	if err != nil {
		return nil, err
	}
	var answers map[string]yaml.Node
	if yaml.Unmarshal([]byte(output), &answers) != nil { // The parser's words may quote a secret.
		return nil, errors.New("vals has not answered with YAML")
	}
	resolved := make([]*yaml.Node, len(texts))
	for i := range texts {
		answer, given := answers["v"+strconv.Itoa(i)]
		if !given {
			return nil, fmt.Errorf("vals has no answer for %s", Redact(texts[i]))
		}
		resolved[i] = &answer
	}
	return resolved, nil
}

// Scalar returns an answer that is a single value.
func Scalar(answer *yaml.Node) (string, error) {
	if answer.Kind != yaml.ScalarNode || yamlfile.IsNull(answer) {
		return "", errors.New("vals gives no single value for this reference; name one key, as in #/token")
	}
	return answer.Value, nil
}
