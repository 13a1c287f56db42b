package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/flowcontrol"

	"github.com/kubectlrelease/kubectl-release/internal/suggest"
)

func underHelm() bool { return os.Getenv("HELM_PLUGIN_NAME") != "" }

// helmBurst is Helm's default for --burst-limit.
const helmBurst = 100

// kubeFlags are kubectl's flags for choosing a cluster.
type kubeFlags struct {
	*genericclioptions.ConfigFlags
	ignoreContext bool
	// qps and burst are Helm's limit on the rate of requests. A qps of 0 is none.
	qps   float32
	burst int
}

func newKubeFlags() *kubeFlags {
	flags := genericclioptions.NewConfigFlags(false)
	flags.CacheDir = nil // Discovery is never cached.
	return &kubeFlags{ConfigFlags: flags}
}

func (k *kubeFlags) register(flags *pflag.FlagSet) {
	k.AddFlags(flags)
	flags.BoolVar(&k.ignoreContext, "ignore-context", false,
		"Use the cluster of --context or the current one, whatever the manifest names")
	if underHelm() { // These are the global flags that Helm leaves in a plugin's arguments.
		k.registerRateLimit(flags)
	}
}

func (k *kubeFlags) registerRateLimit(flags *pflag.FlagSet) {
	flags.Float32Var(&k.qps, "qps", 0, "Requests a second")
	flags.IntVar(&k.burst, "burst-limit", 0, "Requests beyond --qps")
}

// registerHelmNames adds the names that Helm has for kubectl's flags.
func (k *kubeFlags) registerHelmNames(flags *pflag.FlagSet) {
	for name, flag := range map[string]*string{
		"kube-context": k.Context, "kube-token": k.BearerToken, "kube-as-user": k.Impersonate,
		"kube-apiserver": k.APIServer, "kube-ca-file": k.CAFile, "kube-tls-server-name": k.TLSServerName,
	} {
		flags.StringVar(flag, name, "", "")
	}
	flags.StringArrayVar(k.ImpersonateGroup, "kube-as-group", nil, "")
	flags.BoolVar(k.Insecure, "kube-insecure-skip-tls-verify", false, "")
	k.registerRateLimit(flags)
}

// adoptHelmFlags takes over the flags that Helm keeps from a plugin's arguments
// and passes as variables.
func (k *kubeFlags) adoptHelmFlags() {
	for variable, flag := range map[string]*string{
		"HELM_KUBECONTEXT": k.Context, "HELM_KUBETOKEN": k.BearerToken, "HELM_KUBEASUSER": k.Impersonate,
		"HELM_KUBEAPISERVER": k.APIServer, "HELM_KUBECAFILE": k.CAFile, "HELM_KUBETLS_SERVER_NAME": k.TLSServerName,
	} {
		*flag = cmp.Or(*flag, os.Getenv(variable))
	}
	if groups := os.Getenv("HELM_KUBEASGROUPS"); groups != "" && len(*k.ImpersonateGroup) == 0 {
		*k.ImpersonateGroup = strings.Split(groups, ",")
	}
	// As in Helm, a variable that does not parse counts for nothing.
	insecure, _ := strconv.ParseBool(os.Getenv("HELM_KUBEINSECURE_SKIP_TLS_VERIFY"))
	qps, _ := strconv.ParseFloat(os.Getenv("HELM_QPS"), 32)
	burst, _ := strconv.Atoi(os.Getenv("HELM_BURST_LIMIT"))
	*k.Insecure = *k.Insecure || insecure
	k.qps, k.burst = cmp.Or(k.qps, float32(qps)), cmp.Or(k.burst, burst, helmBurst)

	// Without -n Helm passes its own context's namespace, which must not follow us
	// into the context that a manifest names.
	if namespace := os.Getenv("HELM_NAMESPACE"); namespace != k.namespace() {
		*k.Namespace = cmp.Or(*k.Namespace, namespace)
	}
}

// checkContext reports a manifest's context that is not the one of --context.
func (k *kubeFlags) checkContext(context string) error {
	if context == "" || k.ignoreContext || *k.Context == "" || *k.Context == context {
		return nil
	}
	return fmt.Errorf("the manifest is for context %q, not %q; add --ignore-context to use it there all the same",
		context, *k.Context)
}

// in returns the flags as if they named a context, unless the user has chosen otherwise.
func (k *kubeFlags) in(context string) *kubeFlags {
	if context == "" || k.ignoreContext || *k.Context != "" {
		return k
	}
	chosen := *k
	chosen.ConfigFlags = genericclioptions.NewConfigFlags(false)
	from, to := reflect.ValueOf(k.ConfigFlags).Elem(), reflect.ValueOf(chosen.ConfigFlags).Elem()
	for i := range to.NumField() {
		if to.Field(i).CanSet() { // The others are locks and caches.
			to.Field(i).Set(from.Field(i))
		}
	}
	chosen.Context = &context
	return &chosen
}

// preferring is in, for a context that the kubeconfig may lack.
func (k *kubeFlags) preferring(context string) *kubeFlags {
	if raw, _ := k.ToRawKubeConfigLoader().RawConfig(); raw.Contexts[context] == nil {
		return k
	}
	return k.in(context)
}

// namespace returns that of -n, or else of the context.
func (k *kubeFlags) namespace() string {
	namespace, _, _ := k.ToRawKubeConfigLoader().Namespace() // restConfig reports what is wrong.
	return cmp.Or(*k.Namespace, namespace, "default")
}

func (k *kubeFlags) namespaceOrAll(all bool) string {
	if all {
		return ""
	}
	return k.namespace()
}

// contextName returns the context that leads to the chosen cluster, or "" if none does.
func (k *kubeFlags) contextName() string {
	if *k.APIServer != "" || *k.ClusterName != "" {
		return ""
	}
	return cmp.Or(*k.Context, k.currentContext())
}

// currentContext returns that of the kubeconfig.
func (k *kubeFlags) currentContext() string {
	raw, _ := k.ToRawKubeConfigLoader().RawConfig() // restConfig reports what is wrong.
	return raw.CurrentContext
}

// restConfig returns how to reach the cluster, and its name for the user.
func (k *kubeFlags) restConfig() (config *rest.Config, context string, err error) {
	raw, err := k.ToRawKubeConfigLoader().RawConfig()
	if err != nil {
		return nil, "", fmt.Errorf("cannot read the kubeconfig: %w", err)
	}
	context = cmp.Or(*k.Context, raw.CurrentContext)
	if _, known := raw.Contexts[context]; context != "" && !known {
		return nil, "", fmt.Errorf("the kubeconfig has no context %q; see kubectl config get-contexts.%s",
			context, suggest.DidYouMean(context, slices.Sorted(maps.Keys(raw.Contexts))))
	}
	config, err = k.ToRESTConfig()
	// With no configuration at all, client-go falls back to localhost:8080.
	fellBack := err == nil && context == "" && *k.APIServer == "" && config.Host == clientcmd.ClusterDefaults.Server
	if fellBack || clientcmd.IsEmptyConfig(err) {
		return nil, "", errors.New("no cluster is configured; set KUBECONFIG, or choose a context with --context")
	}
	if err != nil {
		return nil, "", err
	}
	if k.qps > 0 {
		config.RateLimiter = flowcontrol.NewTokenBucketRateLimiter(k.qps, max(k.burst, 1))
	}
	config.UserAgent = "kubectl-release/" + version()
	return config, cmp.Or(context, config.Host), nil
}
