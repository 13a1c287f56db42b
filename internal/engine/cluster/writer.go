package cluster

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Writer sends writes, for real or as dry runs.
type Writer struct {
	client *Client
	dryRun []string
}

// Writer returns a writer that changes the cluster.
func (c *Client) Writer() Writer { return Writer{client: c} }

// DryRun returns a writer whose writes are admitted and validated but not stored.
func (c *Client) DryRun() Writer { return Writer{client: c, dryRun: []string{metav1.DryRunAll}} }

// Create creates an object and returns what the server made of it.
func (w Writer) Create(ctx context.Context, ref release.Ref, object map[string]any) (map[string]any, error) {
	resource, err := w.client.resource(ref)
	if err != nil {
		return nil, err
	}
	return content(resource.Create(ctx, &unstructured.Unstructured{Object: object}, metav1.CreateOptions{
		DryRun: w.dryRun, FieldManager: release.FieldManager, FieldValidation: metav1.FieldValidationWarn,
	}))
}

// Replace overwrites an object and returns what the server made of it.
func (w Writer) Replace(ctx context.Context, ref release.Ref, object map[string]any) (map[string]any, error) {
	resource, err := w.client.resource(ref)
	if err != nil {
		return nil, err
	}
	return content(resource.Update(ctx, &unstructured.Unstructured{Object: object}, metav1.UpdateOptions{
		DryRun: w.dryRun, FieldManager: release.FieldManager, FieldValidation: metav1.FieldValidationWarn,
	}))
}

// Patch sends a JSON merge patch and returns what the server made of the object.
func (w Writer) Patch(ctx context.Context, ref release.Ref, patch []byte) (map[string]any, error) {
	resource, err := w.client.resource(ref)
	if err != nil {
		return nil, err
	}
	return content(resource.Patch(ctx, ref.Name, types.MergePatchType, patch, metav1.PatchOptions{
		DryRun: w.dryRun, FieldManager: release.FieldManager, FieldValidation: metav1.FieldValidationWarn,
	}))
}

// Delete deletes an object if it exists. With a uid, it deletes no other object
// of that name.
func (w Writer) Delete(ctx context.Context, ref release.Ref, uid types.UID) error {
	resource, err := w.client.resource(ref)
	if cannotExist(ref, err) {
		return nil
	}
	if err != nil {
		return err
	}
	options := metav1.DeleteOptions{DryRun: w.dryRun, PropagationPolicy: new(metav1.DeletePropagationBackground)}
	if uid != "" {
		options.Preconditions = &metav1.Preconditions{UID: &uid}
	}
	if err := resource.Delete(ctx, ref.Name, options); !apierrors.IsNotFound(err) {
		return err
	}
	return nil
}

// HandBackToApply gives the fields that we wrote to the server-side apply of the
// same name. Helm 4 would otherwise conflict with them at its next upgrade.
func (c *Client) HandBackToApply(ctx context.Context, ref release.Ref) error {
	resource, err := c.resource(ref)
	if err != nil {
		return err
	}
	live, err := resource.Get(ctx, ref.Name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	patch, err := csaupgrade.UpgradeManagedFieldsPatch(live, sets.New(release.FieldManager), release.FieldManager)
	if err == nil && patch != nil {
		options := metav1.PatchOptions{FieldManager: release.FieldManager}
		_, err = resource.Patch(ctx, ref.Name, types.JSONPatchType, patch, options)
	}
	return err
}
