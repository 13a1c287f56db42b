package unused

import (
	"maps"
	"slices"
	"strconv"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// absent is the variant that leaves a key out.
type absent struct{}

// mark is added to a text to make another. It fits in a name and in base64.
const mark = "zq7x"

// plainVariants counts those that every value has: another value, and none.
const plainVariants = 2

// variantsOf returns what to try in place of a value, the most telling first. To leave it out is not
// enough, since it may equal the default. literals are what templates compare it with.
func variantsOf(value any, literals []any) []any {
	variants := []any{altered(value), absent{}}
	var further []any
	switch value := value.(type) {
	case string:
		further = []any{""}
		for _, literal := range literals {
			if text, is := literal.(string); is {
				further = append(further, text)
			}
		}
	case float64, int64, int:
		further = []any{numberLike(value, 0)}
		for _, literal := range literals {
			if n, is := literal.(int64); is {
				further = append(further, numberLike(value, n-1), numberLike(value, n), numberLike(value, n+1))
			}
		}
	case []any:
		further = []any{[]any{}}
		for _, literal := range literals {
			further = append(further, []any{literal})
		}
	}
	for _, variant := range further {
		known := func(other any) bool { return other != absent{} && diff.Equal(other, variant) }
		if !known(value) && !slices.ContainsFunc(variants, known) {
			variants = append(variants, variant)
		}
	}
	return variants
}

// numberLike keeps the type, since templates cannot compare a float with an integer.
func numberLike(value any, n int64) any {
	if _, is := value.(float64); is {
		return float64(n)
	}
	return n
}

// altered returns another value of the same kind. A number stays near, since a template may count up to it.
func altered(value any) any {
	switch value := value.(type) {
	case bool:
		return !value
	case float64:
		return value + 1
	case int64:
		return value + 1
	case int:
		return value + 1
	case string:
		if n, err := strconv.Atoi(value); err == nil {
			return strconv.Itoa(n + 1)
		}
		if value == "true" || value == "false" {
			return strconv.FormatBool(value == "false")
		}
		return value + mark
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = altered(item)
		}
		if len(items) == 0 {
			return []any{mark}
		}
		return items
	case map[string]any:
		fields := map[string]any{}
		for name, field := range value {
			fields[name] = altered(field)
		}
		if len(fields) == 0 {
			fields[mark] = mark
		}
		return fields
	default:
		return mark
	}
}

// with returns a copy of values that has a variant at a key. A map goes with its last key.
func with(values map[string]any, key diff.Path, variant any) map[string]any {
	changed, name := map[string]any{}, key[0].Field
	maps.Copy(changed, values)
	if len(key) > 1 {
		fields, _ := values[name].(map[string]any)
		if fields = with(fields, key[1:], variant); len(fields) > 0 {
			variant = fields
		}
	}
	changed[name] = variant
	if _, goes := variant.(absent); goes {
		delete(changed, name)
	}
	return changed
}

func without(values map[string]any, keys []diff.Path) map[string]any {
	for _, key := range keys {
		values = with(values, key, absent{})
	}
	return values
}

func allAltered(values map[string]any, keys []diff.Path) map[string]any {
	for _, key := range keys {
		value, _ := key.In(values)
		values = with(values, key, altered(value))
	}
	return values
}
