// Package compare sets runs, or the kernels' results on several machines, side by side.
package compare

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"

	"github.com/quern/quern/cmd/mnistbench/internal/recipes"
	"github.com/quern/quern/internal/chart"
	"github.com/quern/quern/internal/console"
)

// A Run is the summary of one folder.
type Run struct {
	Event  string `json:"event"`
	Folder string `json:"run"`
	recipes.Summary
	Differences map[string]string `json:"differences"` // those of its settings that another run has otherwise
}

// Runs are compared in the order given.
type Runs []Run

// ReadRuns reads runs' folders.
func ReadRuns(folders []string) (runs Runs, err error) {
	for _, folder := range folders {
		summary, err := recipes.ReadSummary(folder)
		if err != nil {
			return nil, err
		}
		runs = append(runs, Run{"run", filepath.Clean(folder), summary, map[string]string{}})
	}
	for _, run := range runs {
		for flag, value := range run.Settings {
			// Most of what only another recipe has is no difference of choice.
			differs := func(other Run) bool {
				theirs, has := other.Settings[flag]
				return theirs != value && (has || flag == "from")
			}
			if slices.ContainsFunc(runs, differs) {
				run.Differences[flag] = value
			}
		}
	}
	return runs, nil
}

// A sheet is the rows of a table with a column for each of some things.
type sheet[T Run | Result] struct {
	columns []T
	rows    [][]string
}

// add leaves a row out if no column has a value in it.
func (s *sheet[T]) add(name string, cell func(T) string) {
	row := []string{name}
	for _, column := range s.columns {
		row = append(row, cmp.Or(cell(column), console.Missing))
	}
	if slices.ContainsFunc(row[1:], func(text string) bool { return text != console.Missing }) {
		s.rows = append(s.rows, row)
	}
}

func (r Run) errorRate() *float64 {
	if r.TestErrors == nil || r.TestExamples == 0 {
		return nil
	}
	return new(100 * float64(*r.TestErrors) / float64(r.TestExamples))
}

// seconds keeps three digits or more.
func seconds(x float64) string {
	decimals := min(max(2-math.Floor(math.Log10(x)), 0), 6)
	return console.UnlessZero(fmt.Sprintf("%%.%.0ff s", decimals), x)
}

// Table has the results, the machines, and then the settings that differ.
func (runs Runs) Table() string {
	s := sheet[Run]{columns: runs}
	s.add("", func(r Run) string { return r.Folder })
	s.add("recipe", func(r Run) string { return r.Recipe })
	s.add("data", func(r Run) string { return r.Data })
	if slices.ContainsFunc(runs, func(r Run) bool { return r.State != "done" }) {
		s.add("state", func(r Run) string { return r.State })
	}
	s.add("test errors", func(r Run) string { return console.UnlessNil("%d", r.TestErrors) })
	s.add("test error rate", func(r Run) string { return console.UnlessNil("%.2f%%", r.errorRate()) })
	s.add("validation errors", func(r Run) string { return console.UnlessNil("%d", r.ValidErrors) })
	s.add("squared error", func(r Run) string { return console.UnlessNil("%.3f", r.ReconError) })
	s.add("time", func(r Run) string { return seconds(r.Seconds) })
	s.add("pretraining epoch", func(r Run) string { return seconds(r.PretrainEpochSeconds) })
	s.add("time for an epoch", func(r Run) string { return seconds(r.EpochSeconds) })
	s.add("epochs run", func(r Run) string { return fmt.Sprint(r.Epochs) })
	s.add("precision", func(r Run) string { return r.Precision })
	s.add("backend", Run.backend)
	s.add("CPU", func(r Run) string { return r.CPU })
	s.add("kernels", func(r Run) string { return r.Kernels })
	s.add("threads", func(r Run) string { return console.UnlessZero("%.0f", float64(r.Threads)) })
	differing := map[string]string{}
	for _, r := range runs {
		maps.Copy(differing, r.Differences)
	}
	for _, flag := range slices.Sorted(maps.Keys(differing)) {
		if !slices.Contains([]string{"recipe", "backend", "precision"}, flag) {
			s.add("--"+flag, func(r Run) string { return r.Settings[flag] })
		}
	}
	return console.Table(s.rows)
}

func (r Run) backend() string {
	if r.Backend == "" {
		return ""
	}
	return filepath.Base(r.Backend)
}

// Panels has bars for each figure that any run has.
func (runs Runs) Panels() (panels []chart.Panel) {
	add := func(title, unit string, colour chart.Colour, figure func(Run) *float64) {
		bars := chart.Bars{Title: title, Unit: unit, Series: []chart.Series{{Colour: colour}}}
		hasBar := false
		for _, r := range runs {
			value := cmp.Or(figure(r), new(math.NaN()))
			hasBar = hasBar || !math.IsNaN(*value)
			bars.Groups = append(bars.Groups, r.Folder)
			bars.Series[0].Y = append(bars.Series[0].Y, *value)
		}
		if hasBar {
			panels = append(panels, bars)
		}
	}
	add("Test error rate", "%", chart.Vermilion, Run.errorRate)
	add("Reconstruction on test", "squared error per example", chart.Vermilion, func(r Run) *float64 {
		return r.ReconError
	})
	add("Whole run", "seconds", chart.Blue, func(r Run) *float64 { return &r.Seconds })
	add("One epoch", "seconds", chart.Blue, func(r Run) *float64 {
		if r.Epochs == 0 {
			return nil
		}
		return &r.EpochSeconds
	})
	return panels
}
