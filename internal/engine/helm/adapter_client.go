package helm

import (
	"cmp"
	"io"
	"slices"
	"time"

	"helm.sh/helm/v3/pkg/kube"
	helmrelease "helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/resource"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// kubeClient is the cluster as Helm's actions see it.
type kubeClient struct {
	kube.Interface // The methods that the actions do not call.
	executor       Executor
	// known holds each hook that may run, by its text.
	known map[string]*helmrelease.Hook
	hooks map[*resource.Info]hookObject
	// showsLogs adds the logs that no policy asks for.
	showsLogs bool

	converged bool
	// failure is the executor's first error.
	failure error
}

// A hookObject is one document of a hook.
type hookObject struct {
	release.Document
	logPolicies []helmrelease.HookOutputLogPolicy
}

func newKubeClient(executor Executor, hooks []*helmrelease.Hook) *kubeClient {
	c := &kubeClient{executor: executor, known: map[string]*helmrelease.Hook{}, hooks: map[*resource.Info]hookObject{}}
	for _, hook := range hooks {
		c.known[hook.Manifest] = hook
	}
	return c
}

func (*kubeClient) IsReachable() error { return nil }

func (c *kubeClient) Build(reader io.Reader, _ bool) (kube.ResourceList, error) {
	text, err := io.ReadAll(reader)
	hook := c.known[string(text)]
	if err != nil || hook == nil {
		return nil, err
	}
	documents, err := Parser(nil).Parse(string(text), "a hook")
	var list kube.ResourceList
	for _, document := range documents {
		info := &resource.Info{Name: document.Name, Object: &unstructured.Unstructured{Object: document.Object}}
		c.hooks[info] = hookObject{document, hook.OutputLogPolicies}
		list = append(list, info)
	}
	return list, err
}

func (*kubeClient) Update(_, _ kube.ResourceList, _ bool) (*kube.Result, error) {
	return &kube.Result{}, nil
}

func (c *kubeClient) Wait(kube.ResourceList, time.Duration) error {
	err := c.executor.Converge()
	c.converged, c.failure = err == nil, cmp.Or(c.failure, err)
	return err
}

func (c *kubeClient) WaitForDelete(hooks kube.ResourceList, timeout time.Duration) error {
	if len(hooks) > 0 {
		return nil // DeleteHook has waited.
	}
	return c.Wait(nil, timeout)
}

func (c *kubeClient) Create(hooks kube.ResourceList) (*kube.Result, error) {
	if c.failure != nil { // An uninstall would run its post hooks regardless.
		return nil, c.failure
	}
	return &kube.Result{Created: hooks}, c.each(hooks, c.executor.CreateHook)
}

// WatchUntilReady also shows the logs. Helm would look for them by a name, which a hook
// with generateName lacks.
func (c *kubeClient) WatchUntilReady(hooks kube.ResourceList, _ time.Duration) error {
	occasion := helmrelease.HookOutputOnSucceeded
	err := c.each(hooks, c.executor.AwaitHook)
	if err != nil {
		occasion = helmrelease.HookOutputOnFailed
	}
	for _, info := range hooks {
		if hook := c.hooks[info]; c.showsLogs || slices.Contains(hook.logPolicies, occasion) {
			c.executor.ShowHookLog(hook.Document)
		}
	}
	return err
}

func (c *kubeClient) Delete(hooks kube.ResourceList) (*kube.Result, []error) {
	if err := c.each(hooks, c.executor.DeleteHook); err != nil {
		return nil, []error{err}
	}
	return &kube.Result{Deleted: hooks}, nil
}

func (c *kubeClient) each(hooks kube.ResourceList, do func(release.Document) error) error {
	for _, info := range hooks {
		if err := do(c.hooks[info].Document); err != nil {
			c.failure = cmp.Or(c.failure, err)
			return err
		}
	}
	return nil
}
