package plan

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

const admissionGroup = "admissionregistration.k8s.io"

var (
	missingWords  = regexp.MustCompile(`not found|does not exist|no \w+ with name|no params found`)
	webhookWords  = regexp.MustCompile(`(?:calling|admission) webhook "([^"]+)"`)
	serviceWords  = regexp.MustCompile(`https://([a-z0-9-]+)\.([a-z0-9-]+)\.svc`)
	nameSeparator = regexp.MustCompile(`[\s"'/,]+|: `)
)

// excuse returns why a refusal of the dry run says nothing about the real
// write, or "" if it stands. o is nil for the release's record.
func (b *builder) excuse(o *ObjectFacts, refusal *release.Refusal) string {
	switch {
	case refusal.Unauthorized() && b.readOnly():
		return "these credentials are read-only"
	case strings.Contains(refusal.Message, "does not support dry run"):
		return "an admission webhook does not support dry runs"
	case refusal.Immutable():
		return b.hookThatDeletes(o)
	case refusal.Says(violatesPodSecurity):
		if namespace := b.relabelled(o); namespace != nil {
			return "this plan changes " + namespace.String() + " first"
		}
		return ""
	}
	words := nameSeparator.Split(refusal.Message, -1)
	for _, other := range b.earlier(o) {
		if cause := removesCause(other, refusal.Message, words); cause != "" {
			return cause
		}
		if o != nil && changesLimits(other, o, refusal) {
			return "this plan changes " + other.String() + " first"
		}
	}
	if cause := b.freed(o, refusal); cause != "" {
		return cause
	}
	if b.afterCommand && refusal.NoNamespace() {
		return "their namespace is missing, which a command may create first"
	}
	return b.mendedWebhook(o, refusal.Message)
}

// freed excuses a write for which the plan frees a port, an address or some of a quota.
func (b *builder) freed(o *ObjectFacts, refusal *release.Refusal) string {
	refused := entry{o, b.Facts}
	switch {
	case o != nil && refusal.Allocated():
		if holder := b.schedule.handsOver(refused); holder != nil {
			return "this plan takes the port or the address from Service " + holder.NameIn(o.Namespace)
		}
	case refusal.OverQuota() && b.schedule.freesQuota(refused, refusal):
		return "its quota is full until this plan has freed some of it"
	}
	return ""
}

// freesInTime reports whether a write can have what other gives up. The apply repeats an excused
// write of an object after the release's other writes and deletions. Nothing of the release
// comes before its record, for which the entry has no object.
func (s Schedule) freesInTime(other, write entry) bool {
	if other.of != write.of {
		return s.mayPrecede(other.of, write.of)
	}
	return write.ObjectFacts != nil && !write.runsBefore() && other.ObjectFacts != write.ObjectFacts
}

// earlier returns the objects whose writes can come before o's.
func (b *builder) earlier(o *ObjectFacts) []*ObjectFacts {
	candidates := slices.Concat(b.upstream, b.Hooks)
	return slices.DeleteFunc(candidates, func(other *ObjectFacts) bool {
		switch {
		case other == o, !other.Writes() && !other.Dropped():
			return true
		case other.Role == RoleHook && o != nil && o.Role == RoleHook:
			return slices.Index(b.Hooks, other) > slices.Index(b.Hooks, o)
		case other.Role == RoleHook:
			return !other.runsBefore()
		default:
			// A pre hook and the record precede the release's own objects.
			return (o == nil || o.runsBefore()) && other.Role == RoleMember &&
				!other.Is("", "Namespace") && slices.Contains(b.Objects, other)
		}
	})
}

func (o *ObjectFacts) runsBefore() bool { return strings.HasPrefix(o.Event, "pre-") }

// removesCause says how writing other lifts a refusal, if it does.
func removesCause(other *ObjectFacts, message string, words []string) string {
	named := slices.Contains(words, other.Name)
	switch {
	case named && other.Live == nil && missingWords.MatchString(message) && isWhatIsMissing(other, message):
		return "this plan creates " + other.String() + " first"
	case named && (other.Is(admissionGroup, "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding") ||
		other.Is("", "ResourceQuota") && strings.Contains(message, "quota")),
		slices.ContainsFunc(webhookNames(other), func(name string) bool { return slices.Contains(words, name) }):
		if other.Live != nil {
			return "this plan changes " + other.String() + " first"
		}
	}
	return ""
}

// changesLimits reports whether other is a LimitRange whose bounds or defaults may decide the
// refusal of o, or of its pod.
func changesLimits(other, o *ObjectFacts, refusal *release.Refusal) bool {
	if !other.Is("", "LimitRange") || other.Namespace != o.Namespace {
		return false
	}
	return refusal.Says("must specify") ||
		other.Live != nil && (refusal.Says("usage per", "ratio per") || o.MakesPods() && refusal.AboveLimit())
}

// isWhatIsMissing keeps a Service called shop from excusing a missing namespace
// called shop.
func isWhatIsMissing(other *ObjectFacts, message string) bool {
	if strings.Contains(message, `namespaces "`) {
		return other.Is("", "Namespace")
	}
	return strings.Contains(strings.ToLower(message), strings.ToLower(other.Kind))
}

func webhookNames(o *ObjectFacts) []string {
	if !o.Is(admissionGroup, "ValidatingWebhookConfiguration", "MutatingWebhookConfiguration") {
		return nil
	}
	webhooks, _ := o.Live["webhooks"].([]any)
	var names []string
	for _, step := range diff.Items(nil, webhooks) {
		names = append(names, step.Name)
	}
	return names
}

// mendedWebhook excuses a webhook that does not answer if the plan changes its
// Service, or a workload that runs behind it.
func (b *builder) mendedWebhook(refused *ObjectFacts, message string) string {
	webhook := webhookWords.FindStringSubmatch(message)
	service := serviceWords.FindStringSubmatch(message)
	if webhook == nil || service == nil {
		return ""
	}
	key := release.Key{Kind: "Service", Name: service[1], Namespace: service[2]}
	i := slices.IndexFunc(b.upstream, func(o *ObjectFacts) bool { return o.Key() == key && o.Desired != nil })
	if i < 0 {
		return ""
	}
	selector, _ := diff.Fields("spec", "selector").In(b.upstream[i].Desired)
	for _, o := range b.earlier(refused) {
		labels, _ := diff.Fields("spec", "template", "metadata", "labels").In(o.Desired)
		if o.Writes() && (o.Key() == key || o.Namespace == key.Namespace && selects(selector, labels)) {
			return "webhook " + webhook[1] + " does not answer, and this plan changes what runs behind it"
		}
	}
	return ""
}

func selects(selector, labels any) bool {
	wanted, _ := selector.(map[string]any)
	present, _ := labels.(map[string]any)
	for key, value := range wanted {
		if !diff.Equal(present[key], value) {
			return false
		}
	}
	return len(wanted) > 0
}

// hookThatDeletes looks for a pre hook whose command speaks of deleting the
// object, which is how charts get past an immutable field.
func (b *builder) hookThatDeletes(o *ObjectFacts) string {
	for _, hook := range b.Hooks {
		if o == nil || o.Role == RoleHook || !hook.runsBefore() {
			continue
		}
		var words []string
		diff.Walk(nil, hook.Desired["spec"], func(path diff.Path, scalar any) {
			if line, ok := scalar.(string); ok && slices.Contains([]string{"command", "args", "value"}, path.LastField()) {
				words = append(words, nameSeparator.Split(line, -1)...)
			}
		})
		isSelector := func(word string) bool { return word == "-l" || strings.HasPrefix(word, "--selector") }
		isKind := func(word string) bool { return strings.EqualFold(strings.TrimSuffix(word, "s"), o.Kind) }
		bySelector := slices.ContainsFunc(words, isSelector) && slices.ContainsFunc(words, isKind)
		if slices.Contains(words, "delete") && (slices.Contains(words, o.Name) || bySelector) {
			return "hook " + hook.Name + " seems to delete it first"
		}
	}
	return ""
}
