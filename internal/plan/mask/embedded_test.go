package mask_test

import (
	"strings"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
)

func TestOnlyTheSecretOfAnEmbeddedDocumentIsHidden(t *testing.T) {
	for _, document := range []string{
		`{"tokens": ["X"], "a": 1}`,
		`{"secret": {"secretName": "a"}, "password": "X"}`,
		`{"token": {"name": "ci", "live": "X"}}`,
		`{"inner": "{\"password\":\"X\"}"}`,
		`{"url": "postgres:\/\/u:X@h"}`,
		`{"args": ["--password", "X", "--host", "db"]}`,
		`{"env": [{"name": "DB_PASSWORD", "value": "X"}]}`,
		`{"icon": "\ud83d\ude00", "token": {"live": "X"}}`,
		`{"secrets": {"db": "X"}, "host": "db"}`,
		`{"secrets":{"name":"shop-keys","type":"Opaque","jwt_key":"X"}}`,
		"appSecrets:\n  db:\n    live: X\n  mountPath: /etc/my_app\n",
		"password:\n  X\nhost: db\n",
		"password: |\n  X\nhost: db\n",
		"tokens:\n- X\nhost: db\n",
		"tokens:\n- !!null X\n",
		"args:\n- --password\n- X\n",
		"password: X\nargs:\n- --password\n- X\n",
		"a: 1\n---\ntokens:\n- X\n",
		"token:\n  ttl: 3600\n  live: X\nport: 3600\n",
		`echo "{\"password\":\"X\"}" > file`,
	} {
		got := knowing().Text(strings.ReplaceAll(document, "X", password))
		if want := strings.ReplaceAll(document, "X", mask.Hidden); got != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestTheNamesOfSecretsInAnEmbeddedDocumentStay(t *testing.T) {
	for _, document := range []string{
		`{"imagePullSecrets": [{"name": "registry"}]}`,
		`{"imagePullSecrets": {"hub": "registry"}}`,
		`{"existingSecrets": {"db": "postgres-login"}}`,
		`{"secrets": ["postgres-login", {"source": "other-login"}]}`,
		"secrets:\n  create: true\n  name: login\n  annotations:\n    team: payments\n",
		"secrets:\n  db: ${DB_PASSWORD}\n",
		`{"secrets": {"region": "eu-west-1", "stage": "production", "every": "1h", "vault": "https://vault.test:8200"}}`,
		"sealed-secrets:\n  pullPolicy: IfNotPresent\n  memory: 256Mi\n  note: Ask the 2nd line\n",
		"hard:\n  secrets: '1000'\n",
	} {
		if got := knowing().Text(document); got != document {
			t.Errorf("got %s\nwant %s", got, document)
		}
	}
}

func TestAQuoteWithinASecretDoesNotEndIt(t *testing.T) {
	for text, want := range map[string]string{
		`{"password": "ab\"cd", "a": 1}`:   `{"password": "(sensitive)", "a": 1}`,
		`password: 'it''s-me'`:             `password: '(sensitive)'`,
		`set tokens = ["ab", "cd"]; end`:   `set tokens = ["(sensitive)", "(sensitive)"]; end`,
		`password="ab\" token="cd"`:        `password="(sensitive)"(sensitive)"`,
		`db: {passwords: [abc], a: 1}`:     `db: {passwords: (sensitive), a: 1}`,
		`db: {password: {Xy12abcd}, a: 1}`: `db: {password: (sensitive), a: 1}`,
		`password="ab\" next`:              `password="(sensitive)" next`,
	} {
		if got := knowing().Text(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestMaskingANumberKeepsTheBracketsOfJSON(t *testing.T) {
	for text, want := range map[string]string{
		`{"password":81726354,"a":1}`:                  `{"password":(sensitive),"a":1}`,
		`{"db": {"password": 123}}`:                    `{"db": {"password": (sensitive)}}`,
		`{"tokens":[81726354,55501234]}`:               `{"tokens":[(sensitive),(sensitive)]}`,
		`{"password":"[123]"}`:                         `{"password":"(sensitive)"}`,
		`[{"token":true},{"token":null},{"token":{}}]`: `[{"token":true},{"token":null},{"token":{}}]`,
	} {
		if got := knowing().Text(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestADeclaredSecretIsHiddenAsANumber(t *testing.T) {
	for number, want := range map[int64]any{48213: mask.Hidden, 148213: int64(148213)} {
		if got, _ := knowing("48213").Change(addition(t, "port", number), mask.Rules{}); got.To != want {
			t.Errorf("got %v, want %v", got.To, want)
		}
	}
}

func TestDigitsWithALeadingZeroAreHidden(t *testing.T) {
	for _, digits := range []string{"0849302175", "0123456701", "+4930217584"} {
		for _, document := range []string{
			"tokens:\n- X\n", "password:\n  X\n", "args:\n- --password\n- X\n", "passwords:\n  alice: X\n",
			"env:\n- name: DB_PASSWORD\n  value: X\n",
		} {
			got := knowing().Text(strings.ReplaceAll(document, "X", digits))
			if want := strings.ReplaceAll(document, "X", mask.Hidden); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
}
