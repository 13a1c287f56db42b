package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kubectlrelease/kubectl-release/test/testcluster"
)

// auditedTemplate has one of each thing that an apply writes in a way of its own.
const auditedTemplate = `
apiVersion: v1
kind: ConfigMap
metadata: {name: changing}
data:
  text: {{ .Values.text }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: only-in-{{ .Values.text }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: recreated}
immutable: true
data:
  text: {{ .Values.text }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: hook
  annotations: {helm.sh/hook: "pre-install,pre-upgrade,pre-rollback,pre-delete"}
`

const auditedCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: ledgers.audit.example.com}
spec:
  group: audit.example.com
  scope: Namespaced
  names: {kind: Ledger, plural: ledgers}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`

// audited returns a flag that makes the plugin act as a new administrator, and a
// function that returns all requests since it was last called.
func (s *sandbox) audited(name string) (flag string, requests func() []testcluster.Request) {
	s.t.Helper()
	username := s.namespace + "-" + name
	config, err := cluster.User(username, "system:masters", testcluster.AuditedGroup)
	s.must(err)
	kubeconfig := filepath.Join(s.dir, username)
	s.must(testcluster.WriteKubeconfig(kubeconfig, contextName, s.namespace, config))
	var seen int
	return "--kubeconfig=" + kubeconfig, func() []testcluster.Request {
		all, err := cluster.Requests(username)
		s.must(err)
		unseen := all[seen:]
		seen = len(all)
		return unseen
	}
}

// planUnderAudit runs a command as an administrator who does nothing else. It
// must plan the action and try the writes, each given as verb and resource, as
// dry runs only.
func (s *sandbox) planUnderAudit(t *testing.T, action string, args []string, tried ...string) {
	t.Helper()
	asAudited, requests := s.audited(action)
	if got := s.release(0, append(args, asAudited)...); !strings.Contains(got.stdout, "1 "+action) {
		t.Fatalf("want a plan to %s, got %s", action, got)
	}

	var sent []string
	for _, write := range slices.DeleteFunc(requests(), testcluster.Request.IsRead) {
		sent = append(sent, write.Verb+" "+write.ObjectRef.Resource)
		if !write.IsDryRun() {
			t.Errorf("planning to %s sent a real write: %s %s", action, write.Verb, write.RequestURI)
		}
	}
	for _, want := range tried {
		if !slices.Contains(sent, want) {
			t.Errorf("planning to %s did not try to %s, only %q", action, want, sent)
		}
	}
}

func TestPlanningSendsOnlyDryRuns(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("app/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
	s.write("app/templates/all.yaml", auditedTemplate)
	s.write("app/crds/ledger.yaml", strings.ReplaceAll(auditedCRD, "audit.", s.namespace+"."))

	s.declare("name: web, namespace: " + s.namespace + "-new, values: {text: old}")
	s.planUnderAudit(t, "install", []string{"plan"}, "create namespaces", "create customresourcedefinitions")

	s.declare("name: web, values: {text: old}")
	s.release(0, "apply", "--yes")
	s.declare("name: web, onImmutable: recreate, values: {text: new}")
	s.planUnderAudit(t, "upgrade", []string{"plan"},
		"create configmaps", "patch configmaps", "delete configmaps", "create secrets")

	s.release(0, "apply", "--yes")
	s.expect(0, "kubectl", "patch", "configmap", "changing", "--patch", `{"data": {"text": "edited"}}`)
	s.expect(0, "kubectl", "delete", "configmap", "only-in-new")
	s.planUnderAudit(t, "repair", []string{"plan"}, "patch configmaps", "create configmaps")
	s.planUnderAudit(t, "rollback", []string{"revert", "web", "--dry-run"}, "patch configmaps", "create configmaps")
	s.planUnderAudit(t, "uninstall", []string{"destroy", "web", "--dry-run"}, "delete configmaps")
}
