package helm

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
)

// token stands in for a key, a certificate or a hash, which can take most of a render to make.
func (d *draw) token(arguments ...any) string {
	digest := d.digest(arguments...)
	return hex.EncodeToString(digest[:])
}

func (d *draw) textOf(alphabet string) func(length int) string {
	return func(length int) string {
		random := d.random(alphabet, length)
		text := make([]byte, max(length, 0))
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(text)
	}
}

// punctuated splits a text in every other draw, since the number of its words is a matter of chance too.
func (d *draw) punctuated(text string) string {
	if d.seed%2 == 0 || len(text) < 3 {
		return text
	}
	return text[:1] + "+" + text[2:]
}

var sprigFunctions = sync.OnceValue(sprig.TxtFuncMap)

// drawnCipher marks what encrypt has made. It does not split a word.
const drawnCipher = "Drawn"

func (d *draw) encrypt(password, text string) string {
	if text == "" {
		return ""
	}
	return d.punctuated(d.token(password)) + drawnCipher + hex.EncodeToString([]byte(text))
}

func decrypt(password, cipher string) (string, error) {
	if _, text, drawn := strings.Cut(cipher, drawnCipher); drawn {
		plain, err := hex.DecodeString(text)
		return string(plain), err
	}
	return sprigFunctions()["decryptAES"].(func(string, string) (string, error))(password, cipher)
}

func shuffled[T any](d *draw, items []T) []T {
	d.random(len(items)).Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

// certificate has the fields of sprig's.
type certificate struct{ Cert, Key string }

func (d *draw) certificate(arguments ...any) certificate {
	return certificate{Cert: d.block("CERTIFICATE", arguments), Key: d.key(arguments...)}
}

func (d *draw) passwordHash(arguments ...any) string { return d.punctuated(d.token(arguments...)) }

func (d *draw) key(arguments ...any) string { return d.block("RSA PRIVATE KEY", arguments) }

func (d *draw) block(kind string, arguments []any) string {
	return fmt.Sprintf("-----BEGIN %s-----\n%s\n-----END %[1]s-----\n", kind, d.punctuated(d.token(kind, arguments)))
}

// buildCertificate takes the texts of real certificates and of drawn ones.
func buildCertificate(cert, key string) (certificate, error) {
	certText, certErr := base64.StdEncoding.DecodeString(cert)
	keyText, keyErr := base64.StdEncoding.DecodeString(key)
	return certificate{string(certText), string(keyText)}, errors.Join(certErr, keyErr)
}

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// functions returns stand-ins for those of sprig's that vary, other than keyFunctions.
func (d *draw) functions() template.FuncMap {
	localDate := sprigFunctions()["date"].(func(string, any) string)
	return template.FuncMap{
		"now": func() time.Time { return d.now },
		"ago": func(date any) string { return (time.Duration(d.random(date).IntN(1e6)) * time.Second).String() },
		"date": func(format string, date any) string {
			switch t := date.(type) {
			case time.Time:
				if t.Location() == elsewhere {
					return t.Format(format)
				}
			case string, float64, nil: // sprig reads the clock for what it cannot take for a time.
				return d.now.Format(format)
			}
			return localDate(format, date)
		},

		"randAlphaNum": d.textOf(letters + digits),
		"randAscii":    func(n int) string { return d.punctuated(d.textOf(letters)(n)) },
		"randAlpha":    d.textOf(letters),
		"randNumeric":  d.textOf(digits),
		"randBytes": func(n int) string {
			return d.punctuated(base64.StdEncoding.EncodeToString([]byte(d.textOf(letters)(n))))
		},
		"randInt": func(from, to int) int { return from + d.random(from, to).IntN(to-from) },
		"shuffle": func(text string) string { return string(shuffled(d, []rune(text))) },
		"uuidv4": func() string {
			id := d.token("uuid")
			return strings.Join([]string{id[:8], id[8:12], id[12:16], id[16:20], id[20:32]}, "-")
		},

		"keys": func(dicts ...map[string]any) []string {
			keys := []string{}
			for _, dict := range dicts {
				keys = append(keys, shuffled(d, slices.Sorted(maps.Keys(dict)))...)
			}
			return keys
		},
		"values": func(dict map[string]any) []any {
			values := []any{}
			for _, key := range shuffled(d, slices.Sorted(maps.Keys(dict))) {
				values = append(values, dict[key])
			}
			return values
		},

		"encryptAES": d.encrypt,
		"decryptAES": decrypt,
	}
}

// keyFunctions returns stand-ins for those that are slow by design.
func (d *draw) keyFunctions() template.FuncMap {
	return template.FuncMap{
		"bcrypt":                   d.passwordHash,
		"htpasswd":                 func(user, password string) string { return user + ":" + d.passwordHash(password) },
		"genPrivateKey":            d.key,
		"genCA":                    d.certificate,
		"genCAWithKey":             d.certificate,
		"genSelfSignedCert":        d.certificate,
		"genSelfSignedCertWithKey": d.certificate,
		"genSignedCert":            d.certificate,
		"genSignedCertWithKey":     d.certificate,
		"buildCustomCert":          buildCertificate,
	}
}
