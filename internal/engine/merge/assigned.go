package merge

import (
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// assignedByKind lists the parts that the cluster completes and cannot do without: the
// server would refuse their loss, or the object would stop working. A Service's
// addresses and node ports are not among them, since the server keeps those itself.
var assignedByKind = map[string][]diff.Path{
	"Job.batch":             {spec("selector"), spec("template"), spec("completions")},
	"PersistentVolume":      {spec("claimRef")},
	"PersistentVolumeClaim": {spec()},
	"Pod":                   {spec()},
	"Service":               {spec("loadBalancerClass")},
}

func spec(fields ...string) diff.Path { return append(diff.Fields("spec"), diff.Fields(fields...)...) }

// assigned returns the parts of the object that hold what the cluster gave it.
func (in Input) assigned() []diff.Path {
	kind := (&unstructured.Unstructured{Object: in.Desired}).GroupVersionKind().GroupKind().String()
	switch {
	case kind == "Secret" && in.Desired["type"] == "kubernetes.io/service-account-token":
		return []diff.Path{diff.Fields("data")}
	case kind == "ClusterRole.rbac.authorization.k8s.io" && in.Desired["aggregationRule"] != nil:
		return []diff.Path{diff.Fields("rules")}
	default:
		return assignedByKind[kind]
	}
}

var (
	annotations = diff.Fields("metadata", "annotations")
	// bookkeeping is what the cluster notes on an object of any kind.
	bookkeeping = []diff.Path{
		diff.Fields("metadata", "finalizers"), diff.Fields("metadata", "ownerReferences"), diff.Fields("status"),
	}
	// controlPlaneNote matches the annotations in which Kubernetes' controllers keep their state.
	controlPlaneNote = regexp.MustCompile(`^(pv|volume|volume\.beta|deployment)\.kubernetes\.io/|` +
		`^kubernetes\.io/service-account\.|^deprecated\.daemonset\.`)
)

// replacement returns the desired object as a replacement for this very state of the
// live one. The parts that the cluster has a share in are taken from their merge.
func (r *Result) replacement(merged map[string]any) map[string]any {
	shared := slices.Concat(r.assigned(), bookkeeping)
	for key := range (&unstructured.Unstructured{Object: merged}).GetAnnotations() {
		if controlPlaneNote.MatchString(key) {
			shared = append(shared, annotations.Child(key))
		}
	}
	whole := restore(shared, nil, r.Desired, merged).(map[string]any)
	replacement := unstructured.Unstructured{Object: diff.Clone(whole)}
	replacement.SetResourceVersion(release.Text(r.Live, "metadata", "resourceVersion"))
	return replacement.Object
}
