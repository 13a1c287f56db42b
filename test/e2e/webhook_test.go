package e2e

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// serverCommands start the other parties of a plan. All end with their script.
func serverCommands() commands {
	return commands{"webhooks": serveWebhooks, "deadapi": registerDeadAPI, "tattler": serveTattler}
}

// fillIn replaces placeholders in a file of the script.
func fillIn(ts *testscript.TestScript, file string, pairs ...string) {
	ts.Check(os.WriteFile(ts.MkAbs(file), []byte(strings.NewReplacer(pairs...).Replace(ts.ReadFile(file))), 0o600))
}

// webhooks FILE serves /deny, /inject and /mirror on loopback, and fills in
// $WEBHOOK_URL and $WEBHOOK_CA in the file.
func serveWebhooks(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 1, "webhooks FILE")
	mux := http.NewServeMux()
	mux.Handle("/deny", admissionHook(denyContraband))
	mux.Handle("/inject", admissionHook(injectSidecar))
	mux.Handle("/mirror", admissionHook(mirrorImage))
	server := httptest.NewTLSServer(mux)
	ts.Defer(server.Close)
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	fillIn(ts, args[0], "$WEBHOOK_URL", server.URL, "$WEBHOOK_CA", base64.StdEncoding.EncodeToString(ca))
}

// An admissionHook answers for an object in JSON.
type admissionHook func(object []byte) (admissionv1.AdmissionResponse, error)

func (hook admissionHook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var review admissionv1.AdmissionReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	response, err := hook(review.Request.Object.Raw)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	response.UID = review.Request.UID
	// The API server reports a broken answer.
	_ = json.NewEncoder(w).Encode(admissionv1.AdmissionReview{TypeMeta: review.TypeMeta, Response: &response})
}

// denyContraband refuses a ConfigMap with the key contraband, and quotes it.
func denyContraband(object []byte) (admissionv1.AdmissionResponse, error) {
	var configMap corev1.ConfigMap
	err := json.Unmarshal(object, &configMap)
	if value, found := configMap.Data["contraband"]; found {
		return admissionv1.AdmissionResponse{Result: &metav1.Status{Message: "customs found " + value}}, err
	}
	return admissionv1.AdmissionResponse{Allowed: true}, err
}

// injectSidecar gives a Deployment a first container, as a service mesh does.
func injectSidecar(object []byte) (admissionv1.AdmissionResponse, error) {
	response := admissionv1.AdmissionResponse{Allowed: true}
	if !strings.Contains(string(object), `"image":"mesh:1"`) {
		response.PatchType = new(admissionv1.PatchTypeJSONPatch)
		response.Patch = []byte(`[{"op": "add", "path": "/spec/template/spec/containers/0", ` +
			`"value": {"name": "mesh", "image": "mesh:1"}}]`)
	}
	return response, nil
}

// mirrorImage moves a workload's first image to a mirror, and notes the time.
func mirrorImage(object []byte) (admissionv1.AdmissionResponse, error) {
	var workload struct {
		Spec struct{ Template corev1.PodTemplateSpec }
	}
	if err := json.Unmarshal(object, &workload); err != nil {
		return admissionv1.AdmissionResponse{}, err
	}
	template := &workload.Spec.Template
	image := "mirror/" + strings.TrimPrefix(template.Spec.Containers[0].Image, "mirror/")
	metav1.SetMetaDataAnnotation(&template.ObjectMeta, "mirrored", time.Now().Format(time.RFC3339Nano))
	patch, err := json.Marshal([]map[string]any{
		{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": image},
		{"op": "add", "path": "/spec/template/metadata/annotations", "value": template.Annotations},
	})
	return admissionv1.AdmissionResponse{Allowed: true, PatchType: new(admissionv1.PatchTypeJSONPatch), Patch: patch}, err
}

// deadapi registers the aggregated API $NS.dead.test/v1, behind a Service that
// does not exist. It goes even if the script fails, since every client sees it.
func registerDeadAPI(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 0, "deadapi")
	const services = "/apis/apiregistration.k8s.io/v1/apiservices"
	client := cluster.Client.Discovery().RESTClient()
	namespace := ts.Getenv("NS")
	service := fmt.Appendf(nil, `{"metadata": {"name": "v1.%[1]s.dead.test"}, "spec": {
		"group": "%[1]s.dead.test", "version": "v1", "groupPriorityMinimum": 100, "versionPriority": 100,
		"service": {"namespace": "%[1]s", "name": "absent"}}}`, namespace)
	create := client.Post().AbsPath(services).SetHeader("Content-Type", "application/json").Body(service)
	ts.Check(create.Do(context.Background()).Error())
	ts.Defer(func() {
		err := client.Delete().AbsPath(services, "v1."+namespace+".dead.test").Do(context.Background()).Error()
		if err != nil {
			ts.Logf("the dead API stays: %v", err)
		}
	})
}

// tattler FILE serves a chart repository that turns every password down by
// repeating it, and fills in $TATTLER, its host and port, in the file.
func serveTattler(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 1, "tattler FILE")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Helm quotes only the status line, which net/http does not let a handler word.
		conn, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		defer conn.Close()
		_, password, _ := r.BasicAuth()
		// The client reports a broken answer.
		_, _ = fmt.Fprintf(conn, "HTTP/1.1 401 wrong password %s\r\nContent-Length: 0\r\n\r\n", password)
	}))
	ts.Defer(server.Close)
	fillIn(ts, args[0], "$TATTLER", server.Listener.Addr().String())
}
