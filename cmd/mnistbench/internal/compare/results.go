package compare

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/quern/quern/bench"
)

// A Result is one of the gemm events in a file that "kernels --json" wrote.
type Result struct {
	Event string `json:"event"`
	File  string `json:"file"`
	bench.Standings
	// Relative is its speed over that of the first in its table: the geometric mean on the shapes that both have.
	Relative float64 `json:"relative,omitempty"`
}

// largestFile is some thousand times the results of the standard shapes.
const largestFile = 64 << 20

func readResults(path string) (results []Result, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > largestFile {
		return nil, fmt.Errorf("%s: more than the limit of %d MiB for results", path, largestFile>>20)
	}
	text := transform.NewReader(io.LimitReader(file, largestFile), unicode.BOMOverride(transform.Nop))
	results, err = decodeResults(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; compare takes runs' folders, or what \"kernels --json\" prints", path, err)
	}
	for i := range results {
		results[i].File = path
	}
	return results, nil
}

func decodeResults(text io.Reader) (results []Result, err error) {
	decoder := json.NewDecoder(text)
	cpu := ""
	for number := 1; ; number++ {
		var event Result
		if err := decoder.Decode(&event); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("entry %d is not a whole JSON object of results (%w)", number, err)
		}
		cpu = cmp.Or(event.CPU, cpu) // an info event comes first
		if event.Event != "gemm" {
			continue
		}
		if event.Threads < 1 || len(event.Results) == 0 || slices.ContainsFunc(event.Results, isUnsound) {
			return nil, fmt.Errorf("entry %d lacks its threads, shapes or speeds", number)
		}
		event.CPU = cpu
		event.Relative = 0
		results = append(results, event)
	}
	if results == nil {
		return nil, errors.New("it has no gemm event")
	}
	return results, nil
}

func isUnsound(r bench.Result) bool {
	return r.Shape == "" || len(r.Scores) == 0 || r.Scores[0].GFLOPS < 0
}

// on returns the result for a shape, whose first speed is 0 if that was not timed.
func (r Result) on(shape string) bench.Result {
	if i := slices.IndexFunc(r.Results, func(one bench.Result) bool { return one.Shape == shape }); i >= 0 {
		return r.Results[i]
	}
	return bench.Result{Scores: make([]bench.Score, 1)}
}

func (r Result) speed(shape string) float64 { return r.on(shape).Scores[0].GFLOPS }

// contender names the one whose speeds are compared.
func (r Result) contender() string { return bench.LibraryName(r.Results[0].Scores[0].Name) }
