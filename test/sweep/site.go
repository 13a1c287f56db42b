package main

import (
	"context"
	"fmt"
	"log"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/kubectlrelease/kubectl-release/test/testcluster"
)

// A site is a control plane that is put back as it started before each install.
// That is far cheaper than starting another.
type site struct {
	cluster *testcluster.Cluster
	client  metadata.Interface
	// builtIn are the resources of the fresh cluster, and original its objects.
	builtIn  []schema.GroupVersionResource
	original map[address]metav1.ObjectMeta
	installs int
}

// reset returns the name of a new namespace, in a cluster that has nothing of any
// chart's. No name comes twice, since the controllers may still be at work on the last.
func (s *site) reset(ctx context.Context) (namespace string, err error) {
	s.installs++
	namespace = fmt.Sprintf("sweep-%d", s.installs)
	if s.cluster != nil {
		if err = s.clean(ctx); err == nil || ctx.Err() != nil {
			return namespace, err
		}
		log.Print("Restarting a control plane that could not be cleaned: ", err)
	}
	if err := s.stop(); err != nil {
		return "", err
	}
	return namespace, s.start(ctx)
}

func (s *site) start(ctx context.Context) error {
	cluster, err := testcluster.Start(ctx, testcluster.Options{Context: "sweep"})
	if err != nil {
		return err
	}
	s.cluster = cluster
	config := rest.CopyConfig(cluster.Config)
	config.WarningHandler = rest.NoWarnings{}
	if s.client, err = metadata.NewForConfig(config); err != nil {
		return err
	}
	served, err := cluster.Client.Discovery().ServerPreferredResources()
	if err != nil {
		return err
	}
	deletable := discovery.SupportsAllVerbs{Verbs: []string{"list", "delete"}}
	resources, err := discovery.GroupVersionResources(discovery.FilteredBy(deletable, served))
	if err != nil {
		return err
	}
	s.builtIn = slices.Collect(maps.Keys(resources))
	if err := cluster.AwaitQuiet(ctx); err != nil {
		return err
	}
	s.original, err = s.list(ctx, s.builtIn)
	return err
}

func (s *site) stop() error {
	if s.cluster == nil {
		return nil
	}
	defer func() { s.cluster = nil }()
	return s.cluster.Stop()
}
