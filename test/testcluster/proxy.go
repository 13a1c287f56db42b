package testcluster

import (
	"context"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"

	"k8s.io/client-go/rest"
)

// An Interceptor decides what becomes of a request on its way to the server.
type Interceptor func(w http.ResponseWriter, r *http.Request, server http.Handler)

// A Proxy stands on loopback between a client and the API server.
type Proxy struct {
	// Config reaches the server through it.
	Config *rest.Config
	Close  func()
}

// StartProxy starts a proxy that acts as a user.
func StartProxy(user *rest.Config, intercept Interceptor) (*Proxy, error) {
	target, err := url.Parse(user.Host)
	if err != nil {
		return nil, err
	}
	server := httputil.NewSingleHostReverseProxy(target)
	server.FlushInterval = -1
	server.ErrorLog = log.New(io.Discard, "", 0)
	if server.Transport, err = rest.TransportFor(user); err != nil {
		return nil, err
	}
	proxy := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		intercept(w, r, server)
	}))
	proxy.EnableHTTP2 = true
	proxy.Config.ErrorLog = server.ErrorLog
	proxy.Config.ConnContext = func(ctx context.Context, c net.Conn) context.Context {
		return context.WithValue(ctx, connectionKey{}, c)
	}
	proxy.StartTLS()

	config := rest.CopyConfig(user)
	config.Host = proxy.URL
	config.CAData = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: proxy.Certificate().Raw})
	return &Proxy{Config: config, Close: proxy.Close}, nil
}

type connectionKey struct{}

// DropConnection ends an intercepted request, and all that share its connection.
func DropConnection(r *http.Request) {
	_ = r.Context().Value(connectionKey{}).(net.Conn).Close() // The client may have been first.
}
