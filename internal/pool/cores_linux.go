package pool

import (
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// allowedCores asks the system, because runtime.NumCPU stays as it was at the start.
func allowedCores() int {
	var set unix.CPUSet
	if unix.SchedGetaffinity(os.Getpid(), &set) != nil {
		return runtime.NumCPU()
	}
	return set.Count()
}
