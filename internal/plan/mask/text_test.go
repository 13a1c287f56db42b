package mask_test

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"text/template"

	"pgregory.net/rapid"

	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
)

const password = "Zx81kQ0pLm42"

func knowing(secrets ...string) *mask.Set {
	var set mask.Set
	for _, secret := range secrets {
		set.Add(secret)
	}
	return &set
}

func b64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func TestPlantedSecretSurvivesInNoEncoding(t *testing.T) {
	unquote := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	encodings := map[string]func(string) string{
		"plain":           func(s string) string { return s },
		"query":           url.QueryEscape,
		"path":            url.PathEscape,
		"HTML":            template.HTMLEscapeString,
		"single quotes":   func(s string) string { return strings.ReplaceAll(s, "'", "''") },
		"double quotes":   func(s string) string { return unquote(strconv.Quote(s)) },
		"base64":          b64,
		"base64 of login": func(s string) string { return b64("user:" + s) },
		"base64 twice":    func(s string) string { return b64(b64(s)) },
		"base64 for URLs": func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(s)) },
		"JSON": func(s string) string {
			encoded, _ := json.Marshal(s)
			return unquote(string(encoded))
		},
	}
	settings := []string{
		"%s", "value %s is refused", `{"a":"%s"}`, "--flag=%s", "a\n  %s\nb", "https://h.example/v1/%s/x", "id%s",
	}
	for name, encode := range encodings {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			secret := rapid.StringMatching(`[A-Z][a-z0-9 '"<>&?~/\\é]{8,24}[0-9]`).Draw(t, "secret")
			text := fmt.Sprintf(rapid.SampledFrom(settings).Draw(t, "setting"), encode(secret))
			if got := knowing(secret).Text(text); strings.Contains(got, encode(secret)) {
				t.Fatalf("Text(%q) = %q", text, got)
			}
		}))
	}
}

func TestTextHidesWhatItKnows(t *testing.T) {
	tests := []struct {
		name       string
		secrets    []string
		text, want string
	}{
		{"every occurrence", []string{password}, password + " x" + password + "y", "(sensitive) x(sensitive)y"},
		{"overlapping secrets", []string{"Abc123def", "123defGhi"}, "<Abc123defGhi>", "<(sensitive)>"},
		{"a secret read with its newline", []string{password + "\n"}, "is " + password + ".", "is (sensitive)."},
		{
			"a common word only where it stands alone", []string{"postgres"},
			"postgres on postgresql", "(sensitive) on postgresql",
		},
		{"nothing that would match by accident", []string{"1", "abc", "true", ""}, "1 abc is true", "1 abc is true"},
		{
			"indented lines", []string{"AAAAbbbb1111\nCCCCdddd2222"},
			"  AAAAbbbb1111\n  CCCCdddd2222", "  (sensitive)\n  (sensitive)",
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := knowing(tt.secrets...).Text(tt.text); got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestIndentedSecretFileIsHidden(t *testing.T) {
	got := knowing("user: app\nseed: " + password + "\n").Text("app:\n  user: app\n  seed: " + password + "\n")
	if strings.Contains(got, password) {
		t.Errorf("got %q", got)
	}
}

func TestTextHidesWhatShowsItselfToBeSecret(t *testing.T) {
	for text, want := range map[string]string{
		"postgres://app:hunter2@db:5432/shop":   "postgres://app:(sensitive)@db:5432/shop",
		"amqp://app:p@ss@queue/a@b":             "amqp://app:(sensitive)@queue/a@b",
		"redis://:hunter2@cache":                "redis://:(sensitive)@cache",
		"url=db?user=app&password=hunter2&a=b":  "url=db?user=app&password=(sensitive)&a=b",
		`{"apiKey": "two words", "a": "b"}`:     `{"apiKey": "(sensitive)", "a": "b"}`,
		"--db-password=hunter2 --verbose":       "--db-password=(sensitive) --verbose",
		"password: correct horse battery\na: b": "password: (sensitive)\na: b",
		"password = abc;def&ghi\na = b":         "password = (sensitive)\na = b",

		"-----BEGIN EC PRIVATE KEY-----\nMHcC\n-----END EC PRIVATE KEY-----": "-----BEGIN EC PRIVATE KEY-----" +
			"(sensitive)-----END EC PRIVATE KEY-----",
		"$2a$10$" + strings.Repeat("a", 53):            "$2a$10$(sensitive)",
		"-----BEGIN PRIVATE KEY-----\nMHcC, cut short": "-----BEGIN PRIVATE KEY-----(sensitive)",
	} {
		if got := knowing().Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestTextLeavesReferencesReadable(t *testing.T) {
	for _, text := range []string{
		"postgres://app:$(DB_PASSWORD)@db", "password=${DB_PASSWORD}", "token: {{ .Values.token }}",
		"existingSecret: db", "proxy_pass: http://web", "https://example.com:8443/a@b",
		"-----BEGIN CERTIFICATE-----\nMHcC\n-----END CERTIFICATE-----",
	} {
		if got := knowing(password).Text(text); got != text {
			t.Errorf("Text(%q) = %q", text, got)
		}
	}
}

func TestNameHidesOnlyUnmistakableSecrets(t *testing.T) {
	got := knowing("postgres", password).Name("StatefulSet postgres, Job " + password)
	if want := "StatefulSet postgres, Job (sensitive)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestErrorIsMaskedAndKeepsItsCause(t *testing.T) {
	set := knowing(password)
	err := set.Error(fmt.Errorf("login %s failed, %w", password, fs.ErrPermission))
	if err.Error() != "login (sensitive) failed, permission denied" || !errors.Is(err, fs.ErrPermission) {
		t.Errorf("got %q, want it masked and still a permission error", err)
	}
	if err := set.Error(nil); err != nil {
		t.Errorf("Error(nil) = %v", err)
	}
}

func BenchmarkTextOnALongLine(b *testing.B) {
	set := knowing(password)
	line := strings.Repeat("a=b|", 5000)
	for b.Loop() {
		set.Text(line)
	}
}
