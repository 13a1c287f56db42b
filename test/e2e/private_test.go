package e2e

import (
	"bytes"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/rogpeppe/go-internal/testscript"
	"k8s.io/client-go/util/cert"
)

const (
	repositoryUser     = "ci"
	repositoryPassword = "Open-Sesame-42"
	signerName         = "publisher"
)

// private NAME URL DEMAND... puts a front before the server at URL, and sets
// $NAME to its URL and $NAME_HOST to its address. The front can demand:
//
//	password    that of the user ci, which is put in $PASSWORD
//	anonymity   no credentials at all
//	accept      that a request for an archive accepts application/gzip
//	tls         with a certificate that is signed by NAME-ca.pem
//	certificate the client's, which is written to NAME-cert.pem and NAME-key.pem
func servePrivately(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) >= 3, "private NAME URL DEMAND...")
	name, demands := args[0], args[2:]
	scheme, backend, _ := strings.Cut(args[1], "://")
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: backend})
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch user, password, given := r.BasicAuth(); {
		case slices.Contains(demands, "anonymity") && given:
			http.Error(w, "credentials came here", http.StatusTeapot)
		case slices.Contains(demands, "password") && (user != repositoryUser || password != repositoryPassword):
			w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
			http.Error(w, "who is there?", http.StatusUnauthorized)
		case slices.Contains(demands, "accept") && strings.HasSuffix(r.URL.Path, ".tgz") &&
			!strings.Contains(r.Header.Get("Accept"), "application/gzip"):
			http.Error(w, "ask for an archive", http.StatusNotAcceptable)
		default:
			proxy.ServeHTTP(w, r)
		}
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // Handshakes are meant to fail.
	if slices.Contains(demands, "tls") {
		server.TLS = frontTLS(ts, name, slices.Contains(demands, "certificate"))
		server.StartTLS()
		scheme = strings.Replace(scheme, "http", "https", 1)
	} else {
		server.Start()
	}
	ts.Defer(server.Close)
	ts.Setenv(name, scheme+"://"+server.Listener.Addr().String())
	ts.Setenv(name+"_HOST", server.Listener.Addr().String())
	ts.Setenv("PASSWORD", repositoryPassword)
}

// frontTLS makes one certificate, which the client must show too if mutual.
func frontTLS(ts *testscript.TestScript, name string, mutual bool) *tls.Config {
	chain, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	ts.Check(err)
	pair, err := tls.X509KeyPair(chain, key)
	ts.Check(err)
	for suffix, content := range map[string][]byte{"-ca.pem": chain, "-cert.pem": chain, "-key.pem": key} {
		ts.Check(os.WriteFile(ts.MkAbs(name+suffix), content, 0o600))
	}
	config := &tls.Config{Certificates: []tls.Certificate{pair}}
	if mutual {
		config.ClientAuth = tls.RequireAnyClientCert
	}
	return config
}

// keys NAME writes a new signing key to the keyrings NAME.secret and NAME.gpg.
func generateKeys(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 1, "keys NAME")
	entity, err := openpgp.NewEntity(signerName, "", signerName+"@example.com", nil)
	ts.Check(err)
	var secret, public bytes.Buffer
	ts.Check(errors.Join(entity.SerializePrivate(&secret, nil), entity.Serialize(&public)))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]+".secret"), secret.Bytes(), 0o600))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]+".gpg"), public.Bytes(), 0o600))
}
