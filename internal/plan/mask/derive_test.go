package mask_test

import (
	"encoding/base32"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"text/template"

	"pgregory.net/rapid"

	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
)

func TestSecretSurvivesNoChainOfEncodings(t *testing.T) {
	steps := []func(string) string{
		b64, url.QueryEscape, strconv.Quote, strconv.QuoteToASCII, template.HTMLEscapeString, template.JSEscapeString,
		func(s string) string { return base32.StdEncoding.EncodeToString([]byte(s)) },
		func(s string) string { return hex.EncodeToString([]byte(s)) },
		func(s string) string { return strings.ReplaceAll(s, " ", "\n    ") },
		func(s string) string {
			encoded, _ := json.Marshal(s)
			return string(encoded)
		},
	}
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`[A-Z][a-z]{3}([a-z0-9][ '"<>&?\n/é語]?){8,40}[0-9]`).Draw(t, "secret")
		text := secret
		for _, step := range rapid.SliceOfN(rapid.SampledFrom(steps), 1, 4).Draw(t, "steps") {
			text = step(text)
		}
		// Only the quotes around it may be left, as the steps have spelt them.
		got := knowing(secret).Text(text)
		if !strings.Contains(got, mask.Hidden) || strings.Contains(got, text[len(text)/3:len(text)*2/3]) {
			t.Fatalf("Text(%q) = %q", text, got)
		}
	})
}

func TestPartsOfASecretAreHidden(t *testing.T) {
	set := knowing("postgres://app:"+password+"@db.shop.svc.cluster.local:5432/orders", "correct horse battery staple")
	for text, want := range map[string]string{
		"cut at " + password[:9] + "...": "cut at (sensitive)...",
		"CORRECT_HORSE_BATTERY":          "(sensitive)",
		"cache.shop.svc.cluster.local":   "cache.shop.svc.cluster.local",
		"a horse battery staple":         "a (sensitive)",
		"the correct hour":               "the correct hour",
	} {
		if got := set.Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
	const fault = "shop/templates/orders.yaml:1: postgres.host is not svc.cluster.local"
	if got := set.Message(fault); got != fault {
		t.Errorf("a message that shares words with a URL: got %q", got)
	}
	encoded := b64(password)
	wrapped := "a: " + encoded[:6] + "\n " + encoded[6:12] + "\n " + encoded[12:]
	if got, want := set.Text(wrapped), "a: (sensitive)\n (sensitive)\n (sensitive)"; got != want {
		t.Errorf("wrapped base64: got %q, want %q", got, want)
	}
	if got, want := set.Message("near tery staple"), "near (sensitive)"; got != want {
		t.Errorf("a message: got %q, want %q", got, want)
	}
}

func TestMessageTellsAnAssignmentFromASentence(t *testing.T) {
	for text, want := range map[string]string{
		"shop/needs-secret: release.yaml:4: X is not set": "",
		"needs-secret: release.yaml:4: X is not set":      "",
		"cannot read Secret api-token: forbidden":         "",
		`spec.password: Invalid value: "x"`:               "",
		"it printed password: hunter2":                    "it printed password: (sensitive)",
		"Invalid password: hunter2 was refused":           "Invalid password: (sensitive) was refused",
		"it printed password=hunter2 and ended":           "it printed password=(sensitive) and ended",
		`bad {"token": "two words"} here`:                 `bad {"token": "(sensitive)"} here`,
		"it printed:\n  password: two words\nand ended":   "it printed:\n  password: (sensitive)\nand ended",
	} {
		if want == "" {
			want = text
		}
		if got := knowing().Message(text); got != want {
			t.Errorf("Message(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestWhatDerivesFromASecretIsHidden(t *testing.T) {
	dotted := func(secret string) string { return strings.Join(strings.Split(secret, ""), ".") }
	for name, tt := range map[string]struct {
		render func(secret, random string) string
		want   string
	}{
		"only the result": {
			func(secret, _ string) string { return "a: 1\nb: x-" + dotted(secret) + "/y\n" },
			"a: 1\nb: x-(sensitive)/y\n",
		},
		"not what stands between two secrets": {
			func(secret, _ string) string { return secret + "@db.example.com/shop?t=" + secret },
			"(sensitive)@db.example.com/shop?t=(sensitive)",
		},
		"nor between a secret and what is made of it": {
			func(secret, _ string) string { return secret + " pool=5 host=db.example.org " + dotted(secret) },
			"(sensitive) pool=5 host=db.example.org (sensitive)",
		},
		"lines too short to follow": {
			func(secret, _ string) string { return "a:\n  " + b64(secret)[:6] + "\n\n  " + b64(secret)[6:12] + "\n" },
			"a:\n  (sensitive)\n\n  (sensitive)\n",
		},
		"a text of few characters beside what is random": {
			func(secret, random string) string {
				return "a: " + random + " " + dotted(fmt.Sprintf("%x", dotted(secret)))
			},
			"a: aaaaaaaaaaaaaaaa (sensitive)",
		},
		"with the whole escape before it": {
			func(secret, _ string) string { return `a: "first line\n` + dotted(secret) + `"` },
			`a: "first line(sensitive)"`,
		},
		"not what is random": {
			func(secret, random string) string { return "id: " + random + "\nb: " + dotted(secret) },
			"id: aaaaaaaaaaaaaaaa\nb: (sensitive)",
		},
		"beside what is random": {
			func(secret, random string) string { return random + " " + dotted(secret) },
			"aaaaaaaaaaaaaaaa (sensitive)",
		},
		"not what a stand-in switches off": {
			func(secret, _ string) string {
				return "a: 1\n" + map[string]string{password: "feature: switched-on\n"}[secret] + "b: 2\n"
			},
			"a: 1\nfeature: switched-on\nb: 2\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			render := func(secret, random string) string { return tt.render(secret, strings.Repeat(random, 16)) }
			set := knowing(password)
			text := render(password, "a")
			withStandIn := render(mask.StandIn{}.For(password), "b")
			derived := set.AddDerived(mask.StandIn{}, text, withStandIn, func() string { return render(password, "c") })
			if got := set.Text(text); got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}

			// A later run has only the places.
			var later mask.Set
			for _, at := range mask.Locate(derived, text) {
				later.AddParts([]string{text[at[0]:at[1]]})
			}
			if got := later.Text(text); got != tt.want {
				t.Errorf("from its places: got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestACutSecretIsFoundBesideChance(t *testing.T) {
	const secret = "wdwm\twrzo\n\njdxr\n\nvnwo\n  jtke knwh"
	render := func(secret, random string) string { return "beside = " + random + " " + secret[2:] + "\nafter = 1\n" }
	set, text := knowing(secret), render(secret, "521764981869")
	// Both other renders have the same draw.
	derived := set.AddDerived(mask.StandIn{}, text, render(mask.StandIn{}.For(secret), "430756781810"), func() string {
		return render(secret, "430756781810")
	})
	var later mask.Set
	for _, at := range mask.Locate(derived, text) {
		later.AddParts([]string{text[at[0]:at[1]]})
	}
	if got := later.Text(text); strings.Contains(got, "wrzo") || !strings.Contains(got, "521764981869") {
		t.Errorf("got %q", got)
	}
}

func TestWhatASettingSwitchesStaysReadable(t *testing.T) {
	set := knowing("LoadBalancer")
	setting := mask.StandIn{Settings: true}
	const text = "type: LoadBalancer\nexternalTrafficPolicy: Cluster\n"
	withStandIn := "type: " + setting.For("LoadBalancer") + "\nclusterIP: None\n"
	set.AddDerived(setting, text, withStandIn, func() string { return text })
	if got, want := set.Text(text), "type: (sensitive)\nexternalTrafficPolicy: Cluster\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestImportedSetHidesTheSame(t *testing.T) {
	var imported mask.Set
	imported.Import(knowing(password).Export())
	if got := imported.Text(strings.ToUpper(password[1:])); got != mask.Hidden {
		t.Errorf("got %q", got)
	}
}

func TestAPlainPasswordIsFollowedAndTheNameOfAKeyIsNot(t *testing.T) {
	var set mask.Set
	set.AddValues(map[string]any{"password": "s3cr3tpass99", "secretKey": "db-login"}, nil)
	if got, want := set.Text("S3CR3TPASS99 DB_LOGIN"), "(sensitive) DB_LOGIN"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPartsOfADefaultPasswordStayReadable(t *testing.T) {
	var set mask.Set
	set.AddDefaults(map[string]any{"password": "shop_registry_password"}, nil)
	if got, want := set.Text("shop_registry_password at shop-registry"), "(sensitive) at shop-registry"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
