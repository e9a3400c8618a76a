package console

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

func ExampleTable() {
	fmt.Print(Table([][]string{{"", "a|b", "second"}, {"errors", "12", "line\nbreak"}}))
	// Output:
	// |        | a¦b |     second |
	// |--------|----:|-----------:|
	// | errors |  12 | line break |
}

func TestTablesFitAndLoseNothing(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		rows := make([][]string, 1+rng.IntN(4))
		columns, longest := 2+rng.IntN(12), 1+rng.IntN(120)
		letters := 0
		for i := range rows {
			rows[i] = []string{strings.Repeat("n", 1+rng.IntN(50))}
			for range columns - 1 {
				cell := make([]rune, 1+rng.IntN(longest))
				for at := range cell {
					cell[at] = []rune("ééééééééé /-")[rng.IntN(12)]
				}
				rows[i] = append(rows[i], string(cell))
				letters += strings.Count(string(cell), "é")
			}
		}
		table := Table(rows)
		for line := range strings.SplitSeq(table, "\n") {
			if utf8.RuneCountInString(line) > Width {
				t.Fatalf("a line is too wide:\n%s", table)
			}
		}
		if got := strings.Count(table, "é"); got != letters {
			t.Fatalf("%d of %d letters are in:\n%s", got, letters, table)
		}
	}
}

func TestListsBreakBetweenItems(t *testing.T) {
	item := strings.Repeat("word ", 7) + "end"
	want := fmt.Sprintf("head: %s,\n  %[1]s, x", item)
	if got := List("head:", []string{item, item, "x"}); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
