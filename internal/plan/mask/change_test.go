package mask_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
)

type tree = map[string]any

func addition(t *testing.T, path string, value any) diff.Change {
	t.Helper()
	parsed, err := diff.ParsePath(path)
	if err != nil {
		t.Fatal(err)
	}
	return diff.Change{Path: parsed, Op: diff.OpAdd, To: value}
}

func secretWith(key, payload string) tree {
	return tree{"kind": "Secret", "data": tree{key: b64(payload)}}
}

func TestKeysNamedLikeCredentials(t *testing.T) {
	for want, paths := range map[string][]string{
		mask.Hidden: {
			"password", "auth.adminPassword", "DB_PASSWORD", "db-passwd", "dbPass", "passphrase", "password2",
			"token", "githubToken", "apiKey", "apikey", "privateKey", "aws.secretAccessKey", "SECRET_KEY_BASE",
			"clientSecret", "credentials", `config.spring\.datasource\.password`, "passwords.alice", "tokens[0]",
			"env[name=API_TOKEN].value", "DB_PASSWORD_RO", "privateKeyPem", "passwordHash", "tokenValue",
			`data.password\.txt`, "headers.Authorization",
		},
		"plain": {
			"existingSecret", "secretName", "automountServiceAccountToken", "usePassword", "passwordFile", "tokenTTL",
			"bypass", "tlsSecret", "imagePullSecrets[0].name", "secretKeyRef.key", "password.secretName",
			"existingSecretPasswordKey", "maxTokens", "publicKey", "env[name=LOG_LEVEL].value",
			"secrets[0]", "secrets.name", "imagePullSecrets.hub", "externalSecrets.store",
		},
	} {
		for _, path := range paths {
			got, sensitive := knowing().Change(addition(t, path, "plain"), mask.Rules{})
			if got.To != want || sensitive != (want == mask.Hidden) {
				t.Errorf("%s: got %q (sensitive: %t), want %q", path, got.To, sensitive, want)
			}
		}
	}
}

func TestAMapOfSecretsHidesAllButItsSettings(t *testing.T) {
	for value, want := range map[string]string{"x7Kq92mZp4Lw": mask.Hidden, "production": "production"} {
		if got, _ := knowing().Change(addition(t, "secrets.db", value), mask.Rules{}); got.To != want {
			t.Errorf("got %q, want %q", got.To, want)
		}
	}
}

func TestChangeHidesFields(t *testing.T) {
	data := mask.Rules{Declared: diff.SetOf([]diff.Path{diff.Fields("data")})}
	commit := strings.Repeat("ab12", 10)
	tests := []struct {
		name, path  string
		rules       mask.Rules
		value, want any
	}{
		{
			"declared, however short", "data", data,
			tree{"a": "x", "b": int64(1), "c": true},
			tree{"a": mask.Hidden, "b": mask.Hidden, "c": mask.Hidden},
		},
		{"an empty password", "password", mask.Rules{}, "", ""},
		{"a switch", "token", mask.Rules{}, false, false},
		{"a weak secret", "args", mask.Rules{}, []any{"-p", "postgres"}, []any{"-p", mask.Hidden}},
		{
			"a flag's argument", "args", mask.Rules{},
			[]any{"--password", "hunter2", "--user", "app"},
			[]any{"--password", mask.Hidden, "--user", "app"},
		},
		{"a weak secret in an image", "image", mask.Rules{}, "postgres:16", "postgres:16"},
		{"a weak secret in a name", "metadata.name", mask.Rules{}, "postgres", "postgres"},
		{"a weak secret in a label", "metadata.labels.app", mask.Rules{}, "postgres", "postgres"},
		{"a strong secret in a name", "metadata.name", mask.Rules{}, "a-" + password, "a-" + mask.Hidden},
		{"a checksum", "annotations.checksum/secret", mask.Rules{}, strings.Repeat("ab12", 16), mask.Hidden},
		{"a commit", "annotations.commit", mask.Rules{}, commit, commit},
		{
			"a schema's prose", "properties.password.description", mask.Rules{Schema: true},
			"The password.", "The password.",
		},
		{"a secret in a schema", "properties.a.default", mask.Rules{Schema: true}, password, mask.Hidden},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got, _ := knowing("postgres", password).Change(addition(t, tt.path, tt.value), tt.rules)
			if d := cmp.Diff(tt.want, got.To); d != "" {
				t.Errorf("(-want +got):\n%s", d)
			}
		})
	}
}

func TestChangeTellsWhichSecretChanged(t *testing.T) {
	change := diff.Change{
		Path: diff.Fields("args"),
		Op:   diff.OpChange,
		From: []any{password, "Old-12345"},
		To:   []any{password, "New-12345"},
	}
	got, _ := knowing(password, "Old-12345", "New-12345").Change(change, mask.Rules{})

	want := diff.Change{
		Path: change.Path,
		Op:   diff.OpChange,
		From: []any{mask.Hidden, mask.Old},
		To:   []any{mask.Hidden, mask.New},
	}
	if d := cmp.Diff(want, got); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}
	if d := cmp.Diff([]any{password, "New-12345"}, change.To); d != "" {
		t.Errorf("masking changed what will be written:\n%s", d)
	}
}

func TestWhatStoodInTheNewSecretsPlaceIsHidden(t *testing.T) {
	for _, tt := range []struct{ name, from, to, want string }{
		{"a whole value", "unknown", password, mask.Old},
		{"a line", "a: 1\npin: unknown;\nb: 2", "a: 2\npin: " + password + ";\nb: 2", "a: 1\npin: " + mask.Old + ";\nb: 2"},
		{"the start of the new one", "pin: " + password[:7], "pin: " + password, "pin: " + mask.Old},
		{"beside a line that stays", "- old\n- same", "- " + password + "\n- same", "- " + mask.Old + "\n- same"},
		{"no new secret", "- old\n- " + password, "- new\n- " + password, "- old\n- " + mask.Hidden},
	} {
		change := diff.Change{Path: diff.Fields("file"), Op: diff.OpChange, From: tt.from, To: tt.to}
		if got, _ := knowing(password).Change(change, mask.Rules{}); got.From != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got.From, tt.want)
		}
	}
}

func TestSecretsInKeysAndPathsAreHidden(t *testing.T) {
	for _, change := range []diff.Change{
		addition(t, "roles", tree{password: "admin"}),
		addition(t, "roles."+password, "admin"),
		addition(t, "users[name="+password+"].role", "admin"),
	} {
		got, _ := knowing(password).Change(change, mask.Rules{})
		if strings.Contains(fmt.Sprint(got.Path, got.To), password) {
			t.Errorf("got %s: %v", got.Path, got.To)
		}
	}
}

func TestNumberIsFollowedAsTemplatesPrintIt(t *testing.T) {
	set := knowing()
	set.AddValues(tree{"password": float64(12345678)}, nil)
	if got, want := set.Text("12345678 or 1.2345678e+07"), "(sensitive) or (sensitive)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestValuesThatLandInASecret(t *testing.T) {
	const (
		hex = "9f86d081884c7d659a2f"
		pem = "-----BEGIN PRIVATE KEY-----\nMHcCAQEEIBkg4LVW\n-----END PRIVATE KEY-----\n\n"
	)
	tests := []struct {
		name, key, value string
		secret           tree
		hidden           bool
	}{
		{"whole", "seed", password, secretWith("seed", password), true},
		{"inside a file", "seed", password, secretWith("app.ini", "[a]\nseed "+password), true},
		{"in stringData", "seed", password, tree{"kind": "Secret", "stringData": tree{"seed": password}}, true},
		{"already encoded", "blob", b64(password), secretWith("blob", password), true},
		{"a hexadecimal key", "key", hex, secretWith("key", hex), true},
		{"an encoded TLS key", "key", b64(pem), secretWith("tls.key", pem), true},
		{"a host's name", "host", "db.shop.svc", secretWith("url", "postgres://db.shop.svc/shop"), false},
		{"a short word inside a file", "level", "info", secretWith("app.ini", "level=information"), false},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			set := knowing()
			set.AddObject(tt.secret)
			landed := set.AddLanded(tree{tt.key: tt.value})
			got, _ := set.Change(addition(t, tt.key, tt.value), mask.Rules{Declared: diff.SetOf(landed)})
			if (got.To != tt.value) != tt.hidden {
				t.Errorf("got %q, want hidden: %t", got.To, tt.hidden)
			}
		})
	}
}

func TestPasswordInsideASecretIsFollowedAlone(t *testing.T) {
	set := knowing()
	set.AddObject(secretWith("url", "postgres://app:"+password+"@db/shop"))
	if got := set.Text(password); got != mask.Hidden {
		t.Errorf("got %q", got)
	}
}

func TestRevealHidesNothing(t *testing.T) {
	set := &mask.Set{Reveal: true}
	set.Add(password)
	got, sensitive := set.Change(addition(t, "password", password), mask.Rules{})
	if got.To != password || sensitive || set.Text(password) != password {
		t.Errorf("got %q (sensitive: %t) and %q, want the password", got.To, sensitive, set.Text(password))
	}
}

func BenchmarkAFileOfChangedPasswords(b *testing.B) {
	for _, n := range []int{1000, 10000} {
		set := knowing()
		var from, to strings.Builder
		for i := range n {
			set.Add(fmt.Sprint("new-Passw0rd-", i))
			fmt.Fprintf(&from, "db%d: postgres://app:old-Passw0rd-%[1]d@db%[1]d/shop\n", i)
			fmt.Fprintf(&to, "db%d: postgres://app:new-Passw0rd-%[1]d@db%[1]d/shop\n", i)
		}
		change := diff.Change{Path: diff.Fields("file"), Op: diff.OpChange, From: from.String(), To: to.String()}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				set.Change(change, mask.Rules{})
			}
		})
	}
}
