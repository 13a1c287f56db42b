package cluster

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// Identity tells clusters apart: by the ID of kube-system, or for a user who may
// not read it by the server's address.
type Identity struct {
	UID  string `json:"uid"`
	Host string `json:"host"`
}

// Identity returns the cluster's identity.
func (c *Client) Identity(ctx context.Context) (Identity, error) {
	system, err := c.Get(ctx, release.Ref{APIVersion: "v1", Kind: "Namespace", Name: "kube-system"})
	if apierrors.IsForbidden(err) {
		err = nil
	}
	return Identity{UID: string(release.UID(system)), Host: c.host}, err
}

// Is reports whether both are the same cluster.
func (i Identity) Is(other Identity) bool {
	if i.UID != "" && other.UID != "" {
		return i.UID == other.UID
	}
	return i.Host == other.Host
}
