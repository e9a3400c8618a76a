// Package console lays text and tables out for a terminal of 80 columns.
package console

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Width is the most columns that a line takes.
const Width = 80

// wrap breaks at spaces, hyphens and slashes where it can. ansi.Wrap alone may leave one of those beyond the edge.
func wrap(text string, width int) string {
	return ansi.Hardwrap(ansi.Wrap(text, width, "/"), width, false)
}

// Plain replaces whatever in a user's text would break a line, steer a terminal or spoil XML.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, text)
}

// Count returns a number with its noun, such as "1 thread" or "2 threads".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// List returns head and then the items with commas between. Those that do not fit go on in an indented line.
func List(head string, items []string) string {
	var text strings.Builder
	text.WriteString(head)
	column := ansi.StringWidth(head)
	for i, item := range items {
		if i < len(items)-1 {
			item += ","
		}
		item = " " + item
		width := ansi.StringWidth(item)
		if column+width > Width {
			text.WriteString("\n ")
			column = 1
		}
		text.WriteString(item)
		column += width
	}
	return text.String()
}

// A Field is a named value.
type Field struct{ Name, Value string }

// Fields returns a line for each, with the values aligned and wrapped.
func Fields(fields ...Field) string {
	indent := 0
	for _, f := range fields {
		indent = max(indent, len(f.Name+": "))
	}
	var lines []string
	for _, f := range fields {
		value := wrap(Plain(f.Value), Width-indent)
		value = strings.ReplaceAll(value, "\n", "\n"+strings.Repeat(" ", indent))
		lines = append(lines, fmt.Sprintf("%-*s%s", indent, f.Name+":", value))
	}
	return strings.Join(lines, "\n")
}
