package notes

import (
	"regexp"
	"slices"
	"strings"
)

// A section is a heading that names versions, with the text below it.
type section struct {
	versions
	heading, text string
	line, level   int
}

var (
	atxHeading = regexp.MustCompile(`^ {0,3}(#{1,6})[ \t]+(.*?)[ \t#]*$`)
	underline  = regexp.MustCompile(`^ {0,3}(={3,}|-{3,})[ \t]*$`)
	comment    = regexp.MustCompile(`(?s)\n<!--.*?-->`)
	fenceMark  = regexp.MustCompile("^[ \t]*(```+|~~~+)([^`]*)$")
)

// sectionsOf returns those of a chart's markdown. One ends at a heading that is no lower. A lower one that
// names a version too interrupts it.
func sectionsOf(markdown, chart string) (sections []section) {
	markdown = comment.ReplaceAllStringFunc("\n"+markdown, func(text string) string {
		return strings.Repeat("\n", strings.Count(text, "\n"))
	})[1:]
	lines := strings.Split(strings.ReplaceAll(strings.TrimPrefix(markdown, "\ufeff"), "\r\n", "\n"), "\n")
	// around holds the sections in which a line lies, of which the last is open.
	var around []section
	var open *section
	var start int
	closeAt := func(end int) {
		if open != nil {
			open.text = strings.Trim(strings.Join(lines[start:max(start, end)], "\n"), " \t\n")
			sections, open = append(sections, *open), nil
		}
	}
	var fence string
	for i := range lines {
		wasFenced := fence != ""
		if fence = fenceAfter(fence, lines[i]); wasFenced || fence != "" {
			continue
		}
		heading, level, height := headingAt(lines, i)
		if level == 0 {
			continue
		}
		heading = plainHeading(heading)
		depth := len(around)
		around = slices.DeleteFunc(around, func(s section) bool { return s.level >= level })
		if named := versionsIn(heading, chart); named.any() {
			closeAt(i)
			around = append(around, section{versions: named, heading: heading, line: i + 1, level: level})
			open, start = new(around[len(around)-1]), i+height
		} else if len(around) < depth {
			if closeAt(i); len(around) > 0 {
				open, start = new(around[len(around)-1]), i
				open.line = i + 1
			}
		}
	}
	closeAt(len(lines))
	return sections
}

// fenceAfter returns the mark of the block of code that is open after a line, or "".
func fenceAfter(fence, line string) string {
	if !strings.Contains(line, "```") && !strings.Contains(line, "~~~") {
		return fence
	}
	switch mark := fenceMark.FindStringSubmatch(line); {
	case mark == nil:
		return fence
	case fence == "":
		return mark[1]
	case strings.HasPrefix(mark[1], fence) && strings.TrimSpace(mark[2]) == "":
		return ""
	default:
		return fence
	}
}

// headingAt returns the heading that starts at a line, its level or else 0, and how many lines it has.
func headingAt(lines []string, i int) (text string, level, height int) {
	if strings.HasPrefix(strings.TrimLeft(lines[i], " "), "#") {
		if found := atxHeading.FindStringSubmatch(lines[i]); found != nil {
			return found[2], len(found[1]), 1
		}
	}
	startsParagraph := strings.TrimSpace(lines[i]) != "" && (i == 0 || strings.TrimSpace(lines[i-1]) == "")
	switch {
	case !startsParagraph || i+1 == len(lines) || !underline.MatchString(lines[i+1]):
		return "", 0, 0
	case strings.Contains(lines[i+1], "="):
		return lines[i], 1, 2
	default:
		return lines[i], 2, 2
	}
}

// decoration matches badges, the addresses of links, tags and emphasis.
var decoration = regexp.MustCompile("!\\[[^\\]]*\\]\\([^)]*\\)|\\]\\([^)]*\\)|</?[a-z][^>]*>|[\\[\\]`]|\\*\\*")

func plainHeading(heading string) string {
	return strings.Join(strings.Fields(decoration.ReplaceAllString(heading, "")), " ")
}
