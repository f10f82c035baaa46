package terminal

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// Width is the number of columns that text is wrapped to.
const Width = 110

// Wrap sets a text in lines within [Width]. An indented text has its further lines indented more.
func Wrap(indent, text string) string {
	further := indent + indent
	lines := wrap(text, Width-len(indent), Width-len(further))
	return indent + strings.Join(lines, "\n"+further) + "\n"
}

func (p *printer) paragraph(indent, text string) { p.WriteString(Wrap(indent, text)) }

// wrap cuts a text at spaces, and within a word only if that is longer than a line.
func wrap(text string, first, further int) (lines []string) {
	for limit := first; columns(text) > limit; limit = further {
		end, used := 0, 0 // of the line, if it is cut within a word
		for at, r := range text {
			end = at
			used += runeColumns(r)
			if used > limit && at > 0 {
				break
			}
		}
		if space := strings.LastIndexByte(text[:end+1], ' '); space > 0 {
			end = space
		}
		if end == 0 {
			break
		}
		lines = append(lines, text[:end])
		text = strings.TrimLeft(text[end:], " ")
	}
	return append(lines, text)
}

// columns is the width of a text in a terminal.
func columns(text string) (total int) {
	for _, r := range text {
		total += runeColumns(r)
	}
	return total
}

func runeColumns(r rune) int {
	kind := width.LookupRune(r).Kind()
	switch {
	case unicode.Is(unicode.Mn, r):
		return 0
	case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
		return 2
	}
	return 1
}
