// Package peers sets up the processes in which other libraries are timed.
package peers

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

var threadVariables = []string{
	"GOMAXPROCS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "BLIS_NUM_THREADS", "MKL_NUM_THREADS",
}

// crippling would hold OpenBLAS to an older CPU's kernels.
var crippling = []string{"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"}

// Environment returns this process's, changed so that a library runs at its best on so many threads.
func Environment(threads int) []string {
	settings := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(crippling, name) || slices.Contains(threadVariables, name)
	})
	for _, name := range threadVariables {
		settings = append(settings, fmt.Sprintf("%s=%d", name, threads))
	}
	return settings
}
