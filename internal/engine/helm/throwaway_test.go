package helm_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"
)

func TestThrowawayCertificatesAreValid(t *testing.T) {
	in := printing(`{{ $ca := genCA "ca" 1 }}{{ $c := genSignedCert "web" nil (list "web.test") 1 $ca }}` +
		`{{ b64enc $ca.Cert }} {{ b64enc $c.Cert }} {{ b64enc $c.Key }}`)
	for _, in.Helm = range helmVersions {
		var blocks [][]byte
		for word := range strings.FieldsSeq(printed(t, in.Throwaway())) {
			block, _ := base64.StdEncoding.DecodeString(word)
			blocks = append(blocks, block)
		}
		pair, err := tls.X509KeyPair(blocks[1], blocks[2])
		if err != nil {
			t.Fatalf("Helm %d: %v", in.Helm, err)
		}
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM(blocks[0])
		if _, err := pair.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: "web.test"}); err != nil {
			t.Errorf("Helm %d: %v", in.Helm, err)
		}
	}
}

func TestOnlyThrowawayRendersShareAKey(t *testing.T) {
	for _, key := range []string{
		`(genCA "ca" 1).Key`,
		`(genSelfSignedCert "a" nil nil 1).Key`,
		`(genCA "ca" 1 | genSignedCert "a" nil nil 1).Key`,
		`genPrivateKey "rsa"`,
	} {
		in := printing("{{ " + key + " | sha256sum }}")
		for _, in.Helm = range helmVersions {
			if first, second := printed(t, in.Throwaway()), printed(t, in.Throwaway()); first != second {
				t.Errorf("Helm %d: %s is made anew to be thrown away", in.Helm, key)
			}
		}
	}
	in := printing(`{{ (genCA "ca" 1).Key | sha256sum }}`)
	if printed(t, in) == printed(t, in.Throwaway()) {
		t.Error("a real render has the throwaway key")
	}
}

func TestThrowawayHashesMatchTheirPassword(t *testing.T) {
	for _, template := range []string{`{{ bcrypt "open" }}`, `{{ htpasswd "admin" "open" | trimPrefix "admin:" }}`} {
		hash := printed(t, printing(template).Throwaway())
		if err := bcrypt.CompareHashAndPassword([]byte(hash), []byte("open")); err != nil {
			t.Errorf("%s: %v", template, err)
		}
	}
}
