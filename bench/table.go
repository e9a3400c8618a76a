package bench

import (
	"fmt"
	"slices"
	"strings"

	"github.com/quern/quern/internal/console"
)

// Title names the precision, the threads and the FMA limit.
func (s Standings) Title() string {
	if s.Limit == 0 {
		return s.job()
	}
	return s.job() + ", " + s.limitName()
}

func (s Standings) job() string {
	job := s.Precision + " GEMM on " + console.Count(s.Threads, "thread")
	if s.Cores > 0 && s.Threads > s.Cores {
		job += " and " + console.Count(s.Cores, "core")
	}
	return job
}

func (s Standings) limitName() string {
	return fmt.Sprintf("%sFMA limit %.1f GFLOP/s", s.yardstick(), s.Limit)
}

// yardstick names the precision of the limit and of the peers, if it is not the first contender's.
func (s Standings) yardstick() string {
	if strings.HasPrefix(s.Precision, "int") {
		return "float32 "
	}
	return ""
}

// Table returns the standings as Markdown that also lines up in a terminal of 80 columns, with a key.
// Columns that do not fit go on in a second table.
func (s Standings) Table() string {
	names := s.names()
	rows := [][]string{slices.Concat([]string{"M×N×K"}, names, []string{"limit", "ratio", "best peer"})}
	for _, r := range s.Results {
		row := []string{r.Shape}
		best := console.Missing
		for i, score := range r.Scores {
			row = append(row, console.UnlessZero("%.1f", score.GFLOPS))
			if score.GFLOPS > 0 {
				row[i+1] += fmt.Sprintf("±%.0f%%", 100*score.Spread)
			}
			if score.Name == r.BestPeer {
				best = strings.TrimSuffix(names[i], " float32")
			}
		}
		row = append(row, console.UnlessZero("%.0f%%", 100*r.Share), console.UnlessZero("%.2f", r.Ratio), best)
		rows = append(rows, row)
	}
	// A best peer that is always the same is named in the key instead.
	last := len(rows[0]) - 1
	peer := "the fastest other " + s.yardstick() + "library on that shape"
	if !slices.ContainsFunc(rows[1:], func(row []string) bool { return row[last] != rows[1][last] }) {
		peer += ", here " + rows[len(rows)-1][last]
		for i := range rows {
			rows[i] = rows[i][:last]
		}
	}
	return s.Title() + ":\n\n" + console.Table(rows) + "\n" + s.key(names, peer) + "\n" + s.summary()
}

func (s Standings) key(names []string, bestPeer string) string {
	fields := []console.Field{
		{Name: "Speeds", Value: "the median round's GFLOP/s, ± half the rounds' interquartile range"},
	}
	if s.Limit > 0 && names != nil {
		fields = append(fields, console.Field{Name: "limit", Value: names[0] + "'s share of the FMA limit"})
	}
	if s.MeanRatio > 0 {
		fields = append(fields,
			console.Field{Name: "ratio", Value: "the speed of " + names[0] + " over the best peer's"},
			console.Field{Name: "best peer", Value: bestPeer})
	}
	return console.Fields(fields...)
}

func (s Standings) summary() (text string) {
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
	return console.Table(rows)
}
