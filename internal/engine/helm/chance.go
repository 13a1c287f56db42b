package helm

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
)

// A draw decides all that is otherwise left to chance and the clock. Renders with the
// same draw differ only where their inputs do. None is ever deployed.
type draw struct {
	seed int
	now  time.Time
}

// elsewhere is a time zone that no release was rendered in.
var elsewhere = time.FixedZone("ELSE", 5*3600+17*60)

// Redrawn returns the input with the nth other draw of chance, clock and revision number.
func (in Input) Redrawn(n int) Input {
	// It differs in every unit, from the year to the second, in elsewhere too.
	const shift = 9613*time.Hour + time.Minute + time.Second
	in.draw = &draw{seed: n, now: time.Now().Add(-time.Duration(n) * shift).In(elsewhere)}
	in.Revision++
	in.SkipSchema = true
	return in
}

// Pinned returns the input of a first install with a draw that is always the same.
// Stamps hold digests of such renders, so what a draw gives is part of their format.
func (in Input) Pinned() Input {
	in.draw = &draw{now: time.Date(2025, time.March, 4, 5, 6, 7, 0, elsewhere)}
	in.Revision, in.Install = 1, true
	in.SkipSchema = true
	return in
}

// varyBuild gives .Capabilities.HelmVersion, which is also a matter of chance, other values.
func (d *draw) varyBuild(version *string, others ...*string) {
	if d == nil {
		return
	}
	major, _, _ := strings.Cut(*version, ".")
	*version = fmt.Sprintf("%s.999.%d", major, d.seed+1)
	for _, other := range others {
		*other = d.token("build")
	}
}

func (d *draw) digest(arguments ...any) [sha256.Size]byte {
	return sha256.Sum256(fmt.Appendf(nil, "%d %#v", d.seed, arguments))
}

// random returns a source that depends on the draw and the arguments alone, so that one
// call more or less changes no other.
func (d *draw) random(arguments ...any) *rand.Rand {
	return rand.New(rand.NewChaCha8(d.digest(arguments...)))
}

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

func shuffled[T any](d *draw, items []T) []T {
	d.random(len(items)).Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

// certificate has the fields of sprig's.
type certificate struct{ Cert, Key string }

func (d *draw) certificate(arguments ...any) certificate {
	return certificate{Cert: d.block("CERTIFICATE", arguments), Key: d.key(arguments...)}
}

func (d *draw) key(arguments ...any) string { return d.block("RSA PRIVATE KEY", arguments) }

func (d *draw) block(kind string, arguments []any) string {
	return fmt.Sprintf("-----BEGIN %s-----\n%s\n-----END %[1]s-----\n", kind, d.token(kind, arguments))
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

// functions returns stand-ins for those of sprig's that vary.
func (d *draw) functions() template.FuncMap {
	localDate := sprig.TxtFuncMap()["date"].(func(string, any) string)
	return template.FuncMap{
		"now": func() time.Time { return d.now },
		"ago": func(date any) string { return (time.Duration(d.random(date).IntN(1e6)) * time.Second).String() },
		"date": func(format string, date any) string {
			if t, isTime := date.(time.Time); isTime && t.Location() == elsewhere {
				return t.Format(format)
			}
			return localDate(format, date)
		},

		"randAlphaNum": d.textOf(letters + digits),
		"randAscii":    d.textOf(digits + letters),
		"randAlpha":    d.textOf(letters),
		"randNumeric":  d.textOf(digits),
		"randBytes":    func(n int) string { return base64.StdEncoding.EncodeToString([]byte(d.textOf(letters)(n))) },
		"randInt":      func(from, to int) int { return from + d.random(from, to).IntN(to-from) },
		"shuffle":      func(text string) string { return string(shuffled(d, []rune(text))) },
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

		"bcrypt":                   d.token,
		"htpasswd":                 func(user, password string) string { return user + ":" + d.token(password) },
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
