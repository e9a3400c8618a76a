package bench

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Title names the precision, the threads and the FMA limit.
func (s Standings) Title() string {
	title := fmt.Sprintf("%s GEMM on %d threads", s.Precision, s.Threads)
	if s.Threads == 1 {
		title = strings.TrimSuffix(title, "s")
	}
	if s.Limit > 0 {
		title += fmt.Sprintf(", %sFMA limit %.1f GFLOP/s", s.yardstick(), s.Limit)
	}
	return title
}

// yardstick names the precision of the limit and of the peers, if it is not the first contender's.
func (s Standings) yardstick() string {
	if strings.HasPrefix(s.Precision, "int") {
		return "float32 "
	}
	return ""
}

// Table returns the standings as a Markdown table that also lines up in a terminal.
func (s Standings) Table() string {
	rows := [][]string{{"M×N×K"}}
	for _, score := range s.Results[0].Scores {
		rows[0] = append(rows[0], score.Name)
	}
	rows[0] = append(rows[0], "of limit", "to best "+s.yardstick()+"peer")
	for _, r := range s.Results {
		row := []string{r.Shape}
		for _, score := range r.Scores {
			speed := fmt.Sprintf("%.1f ±%2.0f%%", score.GFLOPS, 100*score.Spread)
			row = append(row, unlessZero(score.GFLOPS, speed))
		}
		share := unlessZero(r.Share, fmt.Sprintf("%.0f%%", 100*r.Share))
		ratio := unlessZero(r.Ratio, fmt.Sprintf("%.2f", r.Ratio))
		rows = append(rows, append(row, share, ratio))
	}
	text := s.Title() + ":\n\n" + markdown(rows)
	if s.MeanRatio > 0 {
		text += fmt.Sprintf("\nAgainst the best %speer on each shape: geometric mean %.2f, lowest %.2f.\n",
			s.yardstick(), s.MeanRatio, s.LowestRatio)
	}
	if s.MeanIntegerRatio > 0 {
		text += fmt.Sprintf("Against the best %s peer: geometric mean %.2f, lowest %.2f.\n",
			s.Precision, s.MeanIntegerRatio, s.LowestIntegerRatio)
	}
	return text
}

// ActivationTable returns the results as a Markdown table.
func ActivationTable(results []ActivationResult) string {
	rows := [][]string{{"ns an element", "quern", "package math", "ratio"}}
	for _, r := range results {
		rows = append(rows, []string{
			r.Name,
			fmt.Sprintf("%.3f", r.Quern),
			fmt.Sprintf("%.2f", r.Standard),
			fmt.Sprintf("%.1f", r.Standard/r.Quern),
		})
	}
	return markdown(rows)
}

func unlessZero(x float64, text string) string {
	if x == 0 {
		return "–"
	}
	return text
}

// markdown aligns the first column left and the others right.
func markdown(rows [][]string) string {
	lines := make([]string, len(rows)+1)
	for col := range rows[0] {
		width := 0
		for _, row := range rows {
			width = max(width, utf8.RuneCountInString(row[col]))
		}
		format := "| %*s "
		rule := "|" + strings.Repeat("-", width+1) + ":"
		if col == 0 {
			format = "| %-*s "
			rule = "|" + strings.Repeat("-", width+2)
		}
		lines[0] += fmt.Sprintf(format, width, rows[0][col])
		lines[1] += rule
		for i, row := range rows[1:] {
			lines[i+2] += fmt.Sprintf(format, width, row[col])
		}
	}
	return strings.Join(lines, "|\n") + "|\n"
}
