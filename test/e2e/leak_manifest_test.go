package e2e

import (
	"encoding/json"
	"maps"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1 "k8s.io/client-go/applyconfigurations/core/v1"
)

// A leakTree is a part of a manifest, of values or of a schema.
type leakTree = map[string]any

func (l *leakRun) toJSON(tree leakTree) string {
	l.t.Helper()
	text, err := json.Marshal(tree)
	l.check(err)
	return string(text)
}

// nest returns values that hold only this secret's key.
func (s *leakSecret) nest(value string) leakTree {
	if s.global {
		return leakTree{"global": leakTree{s.name: value}}
	}
	return leakTree{s.name: value}
}

// provideSecrets puts a version of each secret where the manifest or the chart reads it.
func (l *leakRun) provideSecrets(version leakVersion) {
	l.t.Helper()
	for _, s := range l.secrets {
		switch text := s.texts[version]; s.source {
		case leakFromEnv, leakFromVariable:
			l.env = append(l.env, strings.ToUpper(s.name)+"="+text)
		case leakFromFile:
			l.write(s.name, text)
		case leakFromPath:
			l.write(s.name, l.toJSON(s.nest(text)))
		case leakFromValuesFrom:
			l.applySecret(s.name, l.toJSON(s.nest(text)))
		case leakFromSecretKeyRef, leakFromLookup:
			l.applySecret(s.name, text)
		}
	}
}

func (l *leakRun) applySecret(name, entry string) {
	l.t.Helper()
	secret := corev1.Secret(name, l.namespace).WithData(map[string][]byte{"entry": []byte(entry)})
	options := metav1.ApplyOptions{FieldManager: "test"}
	_, err := cluster.Client.CoreV1().Secrets(l.namespace).Apply(l.t.Context(), secret, options)
	l.check(err)
}

// declareSecrets writes a manifest of one release that is given all of the secrets.
// Its chart is in the folder of its name.
func (l *leakRun) declareSecrets(name string, options leakTree) {
	l.t.Helper()
	vars, set, setSensitive := leakTree{}, leakTree{}, leakTree{}
	var valuesFiles, sensitivePaths []string
	var valuesFrom []leakTree
	for _, s := range l.secrets {
		inSecret := leakTree{"secretKeyRef": leakTree{"name": s.name, "key": "entry"}}
		switch s.source {
		case leakFromEnv:
			setSensitive[s.path()] = leakTree{"env": strings.ToUpper(s.name)}
		case leakFromFile:
			setSensitive[s.path()] = leakTree{"file": s.name}
		case leakFromPath:
			valuesFiles = append(valuesFiles, s.name)
			sensitivePaths = append(sensitivePaths, s.path())
		case leakFromVariable:
			vars[s.name] = leakTree{"env": strings.ToUpper(s.name), "sensitive": true}
			set[s.path()] = s.value("${var." + s.name + "}")
		case leakFromSecretKeyRef:
			set[s.path()] = inSecret
		case leakFromValuesFrom:
			valuesFrom = append(valuesFrom, inSecret)
		case leakFromLookup: // Only the chart knows of it.
		}
	}
	release := leakTree{
		"name": name, "chart": "./" + name, "wait": false, "renderSubchartNotes": true,
		"valuesFiles": valuesFiles, "valuesFrom": valuesFrom, "set": set,
		"setSensitive": setSensitive, "sensitivePaths": sensitivePaths,
	}
	maps.Copy(release, options)
	l.write("release.yaml", l.toJSON(leakTree{"vars": vars, "releases": []leakTree{release}}))
}
