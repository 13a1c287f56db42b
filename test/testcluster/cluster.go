// Package testcluster runs a throwaway Kubernetes control plane on loopback, for
// the tests and the demo. etcd, the API server and the controller manager are
// the real programs; only the node is simulated.
package testcluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// Options configure Start.
type Options struct {
	// Context names the context in the cluster's kubeconfig.
	Context string
	// PodStartup is how long a pod takes to become ready.
	PodStartup time.Duration
}

// A Cluster is a running control plane.
type Cluster struct {
	// Config and Client act as an administrator, as does the file Kubeconfig.
	Config     *rest.Config
	Client     kubernetes.Interface
	Kubeconfig string

	dir, auditLog string
	environment   *envtest.Environment
	controllers   *exec.Cmd
	stopNode      context.CancelFunc
	// signing guards the serial numbers of envtest's certificate authority.
	signing sync.Mutex
}

const controllerUser = "controllers"

// Start starts a cluster. The caller must stop it.
func Start(ctx context.Context, options Options) (_ *Cluster, err error) {
	log.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	c := &Cluster{stopNode: func() {}}
	if c.dir, err = os.MkdirTemp("", "kubectl-release-cluster-"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, c.Stop())
		}
	}()
	if err := c.startAPIServer(ctx, options.Context); err != nil {
		return nil, err
	}
	if err := c.startControllers(ctx); err != nil {
		return nil, err
	}
	var nodeCtx context.Context
	nodeCtx, c.stopNode = context.WithCancel(context.WithoutCancel(ctx))
	if err := runNode(nodeCtx, c.Client, options.PodStartup); err != nil {
		return nil, err
	}
	// The default service account shows that the controllers are at work.
	ready := func(ctx context.Context) (bool, error) {
		_, err := c.Client.CoreV1().ServiceAccounts("default").Get(ctx, "default", metav1.GetOptions{})
		return err == nil, nil
	}
	return c, wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, time.Minute, true, ready)
}

func (c *Cluster) startAPIServer(ctx context.Context, contextName string) (err error) {
	etcd, server := &envtest.Etcd{}, &envtest.APIServer{}
	if etcd.Path, err = Find(ctx, Etcd); err != nil {
		return err
	}
	if server.Path, err = Find(ctx, APIServer); err != nil {
		return err
	}
	policy := filepath.Join(c.dir, "audit-policy.yaml")
	if err := os.WriteFile(policy, []byte(auditPolicy), 0o600); err != nil {
		return err
	}
	c.auditLog = filepath.Join(c.dir, "audit.log")
	// Charts register webhooks and API services, which the server dials. These
	// flags keep every address that it could dial on loopback.
	server.Configure().
		Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none").
		Set("service-cluster-ip-range", "127.96.0.0/16").
		Set("enable-aggregator-routing", "true").
		Set("disable-admission-plugins", "TaintNodesByCondition").
		Set("audit-policy-file", policy).
		Set("audit-log-path", c.auditLog)

	c.environment = &envtest.Environment{
		ControlPlane:             envtest.ControlPlane{Etcd: etcd, APIServer: server},
		UseExistingCluster:       new(false),
		ControlPlaneStartTimeout: 2 * time.Minute,
	}
	if c.Config, err = c.environment.Start(); err != nil {
		return fmt.Errorf("starting the control plane: %w", err)
	}
	if c.Client, err = kubernetes.NewForConfig(c.Config); err != nil {
		return err
	}
	c.Kubeconfig = filepath.Join(c.dir, "kubeconfig")
	return WriteKubeconfig(c.Kubeconfig, contextName, "", c.Config)
}

func (c *Cluster) startControllers(ctx context.Context) error {
	program, err := Find(ctx, ControllerManager)
	if err != nil {
		return err
	}
	user, err := c.User(controllerUser, "system:masters")
	if err != nil {
		return err
	}
	kubeconfig := filepath.Join(c.dir, "controllers")
	if err := WriteKubeconfig(kubeconfig, controllerUser, "", user); err != nil {
		return err
	}
	controllers := exec.Command(program, "--kubeconfig="+kubeconfig, "--leader-elect=false", "--secure-port=0",
		"--controllers=*,-node-lifecycle-controller", "--kube-api-qps=500", "--kube-api-burst=1000",
		"--pvclaimbinder-sync-period=1s", "--horizontal-pod-autoscaler-sync-period=2s",
		"--flex-volume-plugin-dir="+c.dir)
	if err := controllers.Start(); err != nil {
		return err
	}
	c.controllers = controllers
	return nil
}

// User returns credentials for a new user, who has no rights but its groups'.
func (c *Cluster) User(name string, groups ...string) (*rest.Config, error) {
	c.signing.Lock()
	defer c.signing.Unlock()
	user, err := c.environment.AddUser(envtest.User{Name: name, Groups: groups}, nil)
	if err != nil {
		return nil, err
	}
	return user.Config(), nil
}

// WriteKubeconfig writes a kubeconfig with one context.
func WriteKubeconfig(path, context, namespace string, config *rest.Config) error {
	return clientcmd.WriteToFile(clientcmdapi.Config{
		CurrentContext: context,
		Contexts: map[string]*clientcmdapi.Context{
			context: {Cluster: context, AuthInfo: context, Namespace: namespace},
		},
		Clusters: map[string]*clientcmdapi.Cluster{
			context: {Server: config.Host, CertificateAuthorityData: config.CAData},
		},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{
			context: {ClientCertificateData: config.CertData, ClientKeyData: config.KeyData},
		},
	}, path)
}

// Stop ends the cluster's processes and removes its files.
func (c *Cluster) Stop() error {
	c.stopNode()
	if c.controllers != nil {
		_ = c.controllers.Process.Kill() // It may have had the terminal's Ctrl-C.
		_ = c.controllers.Wait()
	}
	var err error
	if c.environment != nil {
		err = c.environment.Stop()
	}
	return errors.Join(err, os.RemoveAll(c.dir))
}
