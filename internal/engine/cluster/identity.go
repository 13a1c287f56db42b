package cluster

import (
	"context"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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

// User returns the name under which the API server knows the client. Nothing is stored by asking.
func (c *Client) User(ctx context.Context) (name string, err error) {
	err = Retry(ctx, func() error {
		reviews := c.Typed.AuthenticationV1().SelfSubjectReviews()
		review, err := reviews.Create(ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
		if err == nil {
			name = review.Status.UserInfo.Username
		}
		return err
	})
	return name, err
}
