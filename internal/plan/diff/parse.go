package diff

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// The wildcards of a pattern.
const (
	anyField = "*"
	anyIndex = -1
)

// emptyField spells the key that is an empty string.
const emptyField = `""`

// ParsePath reads what Path.String writes. It also takes patterns, in which *
// stands for any field and [*] for any item.
func ParsePath(text string) (Path, error) {
	var path Path
	for rest := text; ; {
		field, after := readUntil(rest, ".[")
		switch spelled := strings.TrimSuffix(rest, after); spelled {
		case "":
			return nil, fmt.Errorf("path %q has an empty field name", text)
		case emptyField:
			path = append(path, Step{})
		default:
			path = append(path, Step{Field: field, AnyField: spelled == anyField})
		}
		rest = after
		for strings.HasPrefix(rest, "[") {
			var selector string
			selector, rest = readUntil(rest[1:], "]")
			if rest == "" {
				return nil, fmt.Errorf("path %q has a [ without its ]", text)
			}
			step, err := parseItem(selector)
			if err != nil {
				return nil, fmt.Errorf("path %q: %w", text, err)
			}
			path = append(path, step)
			rest = rest[1:]
		}
		if rest == "" {
			return path, nil
		}
		var dotted bool
		if rest, dotted = strings.CutPrefix(rest, "."); !dotted {
			return nil, fmt.Errorf("path %q needs a dot after ]", text)
		}
	}
}

func parseItem(selector string) (Step, error) {
	if selector == "*" {
		return Step{IsItem: true, Index: anyIndex}, nil
	}
	if key, name, keyed := strings.Cut(selector, "="); keyed && key != "" {
		return Step{IsItem: true, Index: anyIndex, Key: key, Name: name}, nil
	}
	index, err := strconv.Atoi(selector)
	if err != nil || index < 0 {
		return Step{}, errors.New("write a list item as [0], [name=web] or [*]")
	}
	return Step{IsItem: true, Index: index}, nil
}

// readUntil unescapes text up to the first unescaped byte of stops.
func readUntil(text, stops string) (read, rest string) {
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		if strings.IndexByte(stops, text[i]) >= 0 {
			return b.String(), text[i:]
		}
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		b.WriteByte(text[i])
	}
	return b.String(), ""
}
