package testcluster

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// serveLogs answers the API server's requests for logs, on loopback, and returns
// its port. A container's log is its arguments and its environment, a line each.
func (n *node) serveLogs(ctx context.Context) int32 {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", func(w http.ResponseWriter, r *http.Request) {
		pods := n.client.CoreV1().Pods(r.PathValue("namespace"))
		pod, err := pods.Get(r.Context(), r.PathValue("pod"), metav1.GetOptions{})
		if err != nil {
			http.Error(w, err.Error(), http.StatusNotFound)
			return
		}
		for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			if container.Name != r.PathValue("container") {
				continue
			}
			for _, arg := range container.Args {
				fmt.Fprintln(w, arg)
			}
			for _, variable := range container.Env {
				fmt.Fprintf(w, "%s=%s\n", variable.Name, variable.Value)
			}
		}
	})
	server := httptest.NewUnstartedServer(routes)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	context.AfterFunc(ctx, server.Close)
	return int32(server.Listener.Addr().(*net.TCPAddr).Port)
}
