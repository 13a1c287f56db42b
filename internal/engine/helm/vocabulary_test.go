package helm_test

import (
	"testing"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
)

func TestVocabulary(t *testing.T) {
	tests := []struct {
		template, word string
		whole          bool
	}{
		{`{{ .Values.image.tag }}`, "image.tag", false},
		{`{{ .Values.image.tag }}`, "image", false},
		{`{{ index .Values "log-level" }}`, "log-level", false},
		{`{{ toYaml .Values.pod.labels }}`, "labels", true},
		{`{{ toYaml .Values.pod.labels }}`, "pod", false},
		{`{{ range $k, $v := .Values.env }}{{ end }}`, "env", true},
		{`{{ with .Values.probe }}{{ toYaml . }}{{ end }}`, "probe", true},
		{`{{ with .Values.probe }}{{ .path }}{{ end }}`, "probe", false},
	}
	for _, tt := range tests {
		parent := &chart.Chart{}
		parent.AddDependency(&chart.Chart{Templates: []*chart.File{{Name: "templates/a.yaml", Data: []byte(tt.template)}}})
		if v := helm.Vocabulary(parent); !v.Words[tt.word] || v.Whole[tt.word] != tt.whole {
			t.Errorf("%s: %s is known: %t, and taken whole: %t", tt.template, tt.word, v.Words[tt.word], v.Whole[tt.word])
		}
	}
}
