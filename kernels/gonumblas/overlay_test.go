package gonumblas

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

// Outside suites use small matrices. These overlays for the go command bring all of our code within their reach.

// With DROP_IN=eager, no operand is too small for our own code.
const eagerSource = `package %s

import "os"

func init() {
	if os.Getenv("DROP_IN") == "eager" {
		smallest = thresholds{}
	}
}
`

// leastSizes are new right-hand sides for the tuning files of the packages under kernels/internal. With
// them a matrix of a few rows is cut into blocks, divided and conquered, and swept with several shifts at once.
var leastSizes = map[string]map[string]string{
	"linalg": {
		"sweptPartRows, mostSweptParts = ": "4, 16",
		"wholeUpdateOrder = ":              "4",
		"mirroredOrder, mirroredDepth = ":  "2, 1",
		"filledOrder = ":                   "4",
		"stripOrder, stripVectors = ":      "8, 8",
		"rowOrder = ":                      "4",
		"groupedOrder, groupOrder = ":      "8, 4",
		"complexOrder = ":                  "2",
		"choleskyOrder = ":                 "4",
		"luPanel, qrLeaf = ":               "2, 2",
		"luElements = ":                    "4",
		"qrChunk = ":                       "16",
		"leastStripped, strippedAspect = ": "4, 4",
	},
	"linalg/spectral": {"panelSteps = ": "4", "leafOrder = ": "2", "taskOrder = ": "4", "rootsPerTask = ": "2"},
	"linalg/schur": {
		"panelSteps = ":              "2",
		"smallOrder = ":              "8",
		"updatedLines = ":            "4",
		"stripVectors, blockRows = ": "4, 4",
		`order <= 300:\s+return `:    "2, 4",
	},
}

// An overlay maps the paths of source files to those that stand in for them.
type overlay map[string]string

func (o overlay) set(t *testing.T, path string, source []byte) {
	path, err := filepath.Abs(path)
	check(t, err)
	o[path] = writeFile(t, t.TempDir(), "source", source)
}

// file returns the one for go's -overlay.
func (o overlay) file(t *testing.T) string {
	text, err := json.Marshal(map[string]overlay{"Replace": o})
	check(t, err)
	return writeFile(t, t.TempDir(), "overlay", text)
}

// eagerOverlay adds eagerSource to both adapters.
func eagerOverlay(t *testing.T) overlay {
	o := overlay{}
	for _, name := range []string{"gonumblas", "gonumlapack"} {
		o.set(t, filepath.Join("..", name, "eager.go"), fmt.Appendf(nil, eagerSource, name))
	}
	return o
}

func (o overlay) withLeastSizes(t *testing.T) overlay {
	o = maps.Clone(o)
	for folder, sizes := range leastSizes {
		path := filepath.Join("../internal", folder, "tuning.go")
		source, err := os.ReadFile(path)
		check(t, err)
		for before, least := range sizes {
			line := regexp.MustCompile(`(\b` + before + `)\d.*`)
			if !line.Match(source) {
				t.Fatalf("%s has no %q", path, before)
			}
			source = line.ReplaceAll(source, []byte("${1}"+least))
		}
		o.set(t, path, source)
	}
	return o
}
