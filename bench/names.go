package bench

import (
	"slices"
	"strings"

	"github.com/quern/quern/internal/chart"
)

// A library has the same name and colour in every table and chart.
type library struct {
	file, name string // the file's name begins so, after any "lib"
	colour     chart.Colour
}

var libraries = []library{
	{"openblas", "OpenBLAS", chart.Blue},
	{"scipy_openblas", "OpenBLAS", chart.Blue},
	{"blis", "BLIS", chart.Green},
	{"mkl", "MKL", chart.Pink},
	{"dnnl", "oneDNN", chart.SkyBlue},
	{"gonum", "gonum", chart.Grey},
}

// LibraryName returns what people call a contender that is named after its file, such as oneDNN for libdnnl.
// Words after the first, and a name that is not known, stay as they are.
func LibraryName(contender string) string {
	file, _, _ := strings.Cut(contender, " ")
	for _, l := range libraries {
		if strings.HasPrefix(strings.ToLower(strings.TrimPrefix(file, "lib")), l.file) {
			return l.name + contender[len(file):]
		}
	}
	return contender
}

// names returns the contenders' library names. Two builds of one library keep their own.
func (s Standings) names() (names []string) {
	if len(s.Results) == 0 {
		return nil
	}
	scores := s.Results[0].Scores
	for _, score := range scores {
		name := LibraryName(score.Name)
		isTwin := func(other Score) bool { return other.Name != score.Name && LibraryName(other.Name) == name }
		if slices.ContainsFunc(scores, isTwin) {
			name = score.Name
		}
		names = append(names, name)
	}
	return names
}

// coloursOf gives the first contender vermilion, each known library its own colour, and the rest those that are left.
func coloursOf(names []string) []chart.Colour {
	var colours []chart.Colour
	spare := []chart.Colour{chart.Orange, chart.Indigo, chart.Olive, chart.Black, chart.Wine, chart.Teal}
	spent := 0
	for i, name := range names {
		isNamed := func(l library) bool { return l.name == strings.TrimSuffix(name, " float32") }
		switch known := slices.IndexFunc(libraries, isNamed); {
		case known >= 0:
			colours = append(colours, libraries[known].colour)
		case i == 0:
			colours = append(colours, chart.Vermilion)
		default:
			colours = append(colours, spare[spent%len(spare)])
			spent++
		}
	}
	return colours
}
