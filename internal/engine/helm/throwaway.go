package helm

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"reflect"
	"sync"
	"text/template"

	"golang.org/x/crypto/bcrypt"
)

// Throwaway returns the input for a render that is never deployed. Its keys, certificates and
// password hashes are good enough for a dry run, and quick to make: they share one key.
func (in Input) Throwaway() Input {
	in.throwaway = true
	return in
}

var throwawayKey = sync.OnceValue(func() string {
	key, _ := rsa.GenerateKey(rand.Reader, 2048) // It fails only for a size that is too small.
	return string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))
})

// throwawayFunctions returns quick versions of those of sprig's that are slow by design.
func throwawayFunctions() template.FuncMap {
	return template.FuncMap{
		"genCA":             withThrowawayKey("genCA"),
		"genSelfSignedCert": withThrowawayKey("genSelfSignedCert"),
		"genSignedCert":     withThrowawayKey("genSignedCert"),
		"genPrivateKey": func(algorithm string) string {
			if algorithm == "" || algorithm == "rsa" {
				return throwawayKey()
			}
			return sprigFunctions()["genPrivateKey"].(func(string) string)(algorithm)
		},
		"bcrypt":   quickHash,
		"htpasswd": func(user, password string) string { return user + ":" + quickHash(password) },
	}
}

// withThrowawayKey returns a function like one of sprig's, which calls its twin that takes a key.
// Only reflection can name the type of their certificates.
func withThrowawayKey(name string) any {
	twin := reflect.ValueOf(sprigFunctions()[name+"WithKey"])
	return reflect.MakeFunc(reflect.TypeOf(sprigFunctions()[name]), func(arguments []reflect.Value) []reflect.Value {
		return twin.Call(append(arguments, reflect.ValueOf(throwawayKey())))
	}).Interface()
}

func quickHash(password string) string {
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.MinCost)
	if err != nil { // sprig puts it into the text too.
		return err.Error()
	}
	return string(hash)
}
