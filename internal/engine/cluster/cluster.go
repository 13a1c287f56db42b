// Package cluster talks to one API server: discovery, reads, writes and their
// dry runs, and waits.
package cluster

import (
	"cmp"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/kubectlrelease/kubectl-release/internal/bounded"
)

const (
	// maxRequests bounds the requests in flight, in place of client-go's rate
	// limit. The client still obeys 429 and Retry-After.
	maxRequests = 24
	// contactTimeout is how long a server may take to give its version.
	contactTimeout   = 8 * time.Second
	discoveryTimeout = time.Minute
	// maxAnswer leaves room for a chart that looks up all Secrets of a large cluster.
	maxAnswer = 256 << 20
)

// A Client is safe for concurrent use.
type Client struct {
	Typed    kubernetes.Interface
	Metadata metadata.Interface

	host      string
	dynamic   dynamic.Interface
	transport http.RoundTripper
	config    *rest.Config
	// apis and clock are shared with the clients that are made from it.
	apis  *discovered
	clock *loginClock
	// unleased is the client that Under made it from, if it did.
	unleased *Client
}

// discovered is the last answer of Discover. The lock keeps an older one from
// replacing it.
type discovered struct {
	sync.Mutex
	atomic.Pointer[APIs]
}

// New returns a client. It makes no request: see Discover.
func New(config *rest.Config) (*Client, error) {
	config = rest.CopyConfig(config)
	config.QPS = -1
	config.WarningHandlerWithContext = warningCollector{}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		if limited, ok := next.(*bounded.Transport); ok { // Without TLS options, client-go takes the default one.
			next = limited.Next
		}
		return &bounded.Transport{
			Next: next, Time: cmp.Or(config.Timeout, bounded.Time), Budget: bounded.Each(maxAnswer), Watches: true,
		}
	})
	config.Wrap(around(make(slots, maxRequests).send))
	return connect(config, &discovered{}, &loginClock{})
}

// As returns a client that acts as a service account.
func (c *Client) As(namespace, account string) (*Client, error) {
	config := rest.CopyConfig(c.config)
	config.Impersonate = rest.ImpersonationConfig{UserName: "system:serviceaccount:" + namespace + ":" + account}
	return connect(config, c.apis, c.clock)
}

// Under returns a client that writes only while a lease is known to be held.
func (c *Client) Under(lease *Lease) (*Client, error) {
	config := rest.CopyConfig(c.config)
	config.Wrap(around(lease.fence))
	leased, err := connect(config, c.apis, c.clock)
	if err != nil {
		return nil, err
	}
	leased.unleased = c
	return leased, nil
}

// Unleased returns the client whose writes depend on no lease.
func (c *Client) Unleased() *Client { return cmp.Or(c.unleased, c) }

// Impersonated returns the user that the client acts as, or "" for the credentials' own.
func (c *Client) Impersonated() string { return c.config.Impersonate.UserName }

func connect(config *rest.Config, apis *discovered, clock *loginClock) (*Client, error) {
	shared, err := clock.httpClient(config)
	if err != nil {
		return nil, err
	}
	c := &Client{host: config.Host, config: config, transport: shared.Transport, apis: apis, clock: clock}
	var errs [3]error
	c.Typed, errs[0] = kubernetes.NewForConfigAndClient(config, shared)
	c.Metadata, errs[1] = metadata.NewForConfigAndClient(config, shared)
	c.dynamic, errs[2] = newDynamic(config, shared)
	return c, errors.Join(errs[:]...)
}
