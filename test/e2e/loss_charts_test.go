package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	// historyLabel marks the cluster-wide objects of one history.
	historyLabel = "history"
	// madeByLabel holds a release's name, or stranger.
	madeByLabel = "made-by"
	stranger    = "stranger"

	maxReplicas = 3
)

// A chartPart is an object that either release's chart may hold.
// Each <one|other> in its text is a choice. $NS, $GROUP and $ANNEX are the history's own names.
type chartPart struct {
	objectKey
	// metadata holds the fields beside its name and labels, and body those beside its metadata.
	metadata, body string
}

const sometimesKept = "annotations: {helm.sh/resource-policy: <none|none|none|none|keep>}"

const claimBody = `spec:
  accessModes: [<ReadWriteOnce|ReadWriteOnce|ReadWriteMany>]
  resources: {requests: {storage: 1Gi}}`

// With Parallel, no pod holds up a change of scale, so the set always settles.
const databaseBody = `spec:
  replicas: <1|2|3>
  persistentVolumeClaimRetentionPolicy: {whenDeleted: <Delete|Delete|Retain>, whenScaled: <Delete|Delete|Retain>}
  serviceName: <db|db|db|db|renamed>
  podManagementPolicy: Parallel
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: db, image: db}]}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`

func hookOn(events string) string {
	const policies = "<before-hook-creation|before-hook-creation|before-hook-creation,hook-succeeded>"
	return fmt.Sprintf("annotations: {helm.sh/hook: %q, helm.sh/hook-delete-policy: %q}", events, policies)
}

var (
	partDatabase = chartPart{objectKey{"StatefulSet", "$NS", "db"}, "", databaseBody}
	partClaim    = chartPart{objectKey{kindClaim, "$NS", "store"}, sometimesKept, claimBody}
	partSettings = chartPart{objectKey{"ConfigMap", "$NS", "settings"}, "", "immutable: true\ndata: {size: <s|m|l>}"}
	partService  = chartPart{objectKey{"Service", "$NS", "front"}, sometimesKept, "spec: {ports: [{port: <80|81>}]}"}
	partAnnex    = chartPart{objectKey{"Namespace", "", "$ANNEX"}, sometimesKept, ""}
	partTenant   = chartPart{objectKey{kindClaim, "$ANNEX", "tenant"}, "", claimBody}
	partWidget   = chartPart{objectKey{"Widget", "$NS", "widget"}, "", "spec: {size: <1|2>}"}
	partCRD      = chartPart{objectKey{kindCRD, "", "widgets.$GROUP"}, "", widgetSpec()}

	partSetupHook = chartPart{objectKey{"Secret", "$NS", "setup"}, hookOn("pre-install,pre-upgrade"), ""}
	partUndoHook  = chartPart{objectKey{"Secret", "$NS", "farewell"}, hookOn("pre-rollback,pre-delete"), ""}
	partClaimHook = chartPart{objectKey{kindClaim, "$NS", "scratch"}, hookOn("pre-install,pre-upgrade"), claimBody}

	chartParts = []chartPart{
		partDatabase, partClaim, partSettings, partService, partAnnex, partTenant, partWidget, partCRD,
		partSetupHook, partUndoHook, partClaimHook,
	}
	// prerequisites holds what must be in the cluster before a part can be.
	prerequisites = map[chartPart]chartPart{partTenant: partAnnex, partWidget: partCRD}
)

func widgetSpec() string {
	_, spec, _ := strings.Cut(widgetDefinition, "\nspec:")
	return "spec:" + strings.ReplaceAll(spec, "GROUP", "$GROUP")
}

func (p chartPart) isHook() bool { return strings.Contains(p.metadata, "helm.sh/hook") }

// The ways in which a release fails. $STEP keeps one step's objects apart from the next one's.
const (
	failingWorkload = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: broken-$STEP}
spec:
  selector: {matchLabels: {app: broken-$STEP}}
  template:
    metadata: {labels: {app: broken-$STEP}}
    spec: {containers: [{name: app, image: INVALID}]}
`
	failingHook = `
apiVersion: v1
kind: Pod
metadata:
  name: check-$STEP
  annotations: {helm.sh/hook: "post-install,post-upgrade", helm.sh/hook-delete-policy: hook-failed}
spec: {restartPolicy: Never, containers: [{name: check, image: crash}]}
`
)

// A placement is a part in a chart, with its choices made.
type placement struct {
	release, folder, metadata, body string
}

var choicePattern = regexp.MustCompile(`<[^>]+>`)

// place puts a part in a release's chart, with new choices.
func (h *lossHistory) place(part chartPart, release string) {
	var chosen []string
	choose := func(choice string) string {
		chosen = append(chosen, pick(h.random, strings.Split(strings.Trim(choice, "<>"), "|")...))
		return chosen[len(chosen)-1]
	}
	placed := placement{
		release:  release,
		folder:   "templates",
		metadata: choicePattern.ReplaceAllStringFunc(part.metadata, choose),
		body:     choicePattern.ReplaceAllStringFunc(part.body, choose),
	}
	if part == partCRD {
		placed.folder = choose("<templates|templates|templates|crds>")
	}
	h.placed[part] = placed
	h.t.Logf("chart %s gets %s %v", release, h.keyOf(part), chosen)
}

func (h *lossHistory) group() string { return h.namespace + ".example.com" }

func (h *lossHistory) expand(text string) string {
	annex := fmt.Sprint(h.namespace, "-annex", h.annexes)
	return strings.NewReplacer("$NS", h.namespace, "$GROUP", h.group(), "$ANNEX", annex, "$STEP", fmt.Sprint(h.steps)).
		Replace(text)
}

func (h *lossHistory) keyOf(part chartPart) objectKey {
	return objectKey{part.Kind, h.expand(part.Namespace), h.expand(part.Name)}
}

// writeChart writes a release's chart, with its parts and further templates.
func (h *lossHistory) writeChart(release string, templates ...string) {
	h.t.Helper()
	h.must(os.RemoveAll(filepath.Join(h.dir, release)))
	h.write(release+"/Chart.yaml", "{apiVersion: v2, name: "+release+", version: 1.0.0}")
	// It keeps a chart without parts from being empty.
	marker := "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + release + "}}"
	h.write(release+"/templates/more.yaml", h.expand(strings.Join(append(templates, marker), "\n---\n")))

	const format = `apiVersion: %s
kind: %s
metadata:
  name: %s
  namespace: %q
  labels: {%s: $NS, %s: %s}
  %s
%s
`
	for part, placed := range h.placed {
		if placed.release == release {
			text := fmt.Sprintf(format, h.groupVersion(part.Kind), part.Kind, part.Name, part.Namespace,
				historyLabel, madeByLabel, release, placed.metadata, placed.body)
			h.write(filepath.Join(release, placed.folder, h.keyOf(part).Name+".yaml"), h.expand(text))
		}
	}
}
