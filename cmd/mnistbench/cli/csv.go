package cli

import (
	"strconv"
	"strings"
)

// asText keeps a spreadsheet from running a cell as a formula.
func asText(cell string) string {
	startsLikeFormula := strings.IndexAny(strings.TrimLeft(cell, " "), "=+-@\t\r") == 0
	if !startsLikeFormula {
		return cell
	}
	if _, err := strconv.Atoi(cell); err == nil {
		return cell
	}
	return "'" + cell
}

// shortest returns as few digits as give x back.
func shortest(x float32) string { return strconv.FormatFloat(float64(x), 'g', -1, 32) }
