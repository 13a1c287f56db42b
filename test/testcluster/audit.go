package testcluster

import (
	"bytes"
	"context"
	"encoding/json"
	"net/url"
	"os"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

// AuditedGroup is the group of the users whose requests are logged.
const AuditedGroup = "audited"

const auditPolicy = `
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived, ResponseStarted]
rules:
  # A deletion's dryRun is in the body.
  - {level: Request, userGroups: [` + AuditedGroup + `], verbs: [delete, deletecollection]}
  - {level: Metadata, userGroups: [` + AuditedGroup + `]}
`

// A Request is a line of the API server's audit log.
type Request struct {
	Verb, RequestURI string
	User             struct{ Username string }
	ObjectRef        struct{ Resource string }
	// RequestObject holds the options of a delete, which are not in its URI.
	RequestObject struct{ DryRun []string }
}

// IsRead reports whether it is a get, a list or a watch.
func (r Request) IsRead() bool { return slices.Contains([]string{"get", "list", "watch"}, r.Verb) }

// IsDryRun reports whether it is a write that stores nothing.
func (r Request) IsDryRun() bool {
	uri, err := url.Parse(r.RequestURI)
	return err == nil && slices.Contains(append(uri.Query()["dryRun"], r.RequestObject.DryRun...), metav1.DryRunAll)
}

// Requests returns all that a user of AuditedGroup has sent so far.
func (c *Cluster) Requests(username string) ([]Request, error) {
	log, err := os.ReadFile(c.auditLog)
	if err != nil {
		return nil, err
	}
	var requests []Request
	for line := range bytes.Lines(log) {
		if !bytes.HasSuffix(line, []byte("\n")) {
			break // The server is still writing it.
		}
		var request Request
		if err := json.Unmarshal(line, &request); err != nil {
			return nil, err
		}
		if request.User.Username == username {
			requests = append(requests, request)
		}
	}
	return requests, nil
}

// AwaitQuiet waits for a second in which next to nothing is written to the cluster.
func (c *Cluster) AwaitQuiet(ctx context.Context) error {
	const heartbeats = 3
	var last int
	return wait.PollUntilContextTimeout(ctx, time.Second, 5*time.Minute, true, func(ctx context.Context) (bool, error) {
		// The version of a page of any list is etcd's count of writes.
		list, err := c.Client.CoreV1().Namespaces().List(ctx, metav1.ListOptions{Limit: 1})
		if err != nil {
			return false, err
		}
		before := last
		last, err = strconv.Atoi(list.ResourceVersion)
		return last-before <= heartbeats, err
	})
}
