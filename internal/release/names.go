package release

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation"
)

// maxNameLength is Helm's limit on a release's name.
const maxNameLength = 53

// CheckName returns an error unless a release may have a name.
func CheckName(name string) error {
	if len(name) > maxNameLength || len(validation.IsDNS1123Subdomain(name)) > 0 {
		return fmt.Errorf("name %q must be at most %d lower-case letters, digits, dashes and dots", name, maxNameLength)
	}
	return nil
}

// CheckNamespace returns an error unless a namespace may have a name.
func CheckNamespace(name string) error {
	if len(validation.IsDNS1123Label(name)) > 0 {
		return fmt.Errorf("namespace %q must be at most 63 lower-case letters, digits and dashes", name)
	}
	return nil
}

// Check returns an error unless a release may have the ID.
func (id ID) Check() error { return cmp.Or(CheckName(id.Name), CheckNamespace(id.Namespace)) }
