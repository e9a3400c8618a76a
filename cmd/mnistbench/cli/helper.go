package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/quern/quern/cmd/mnistbench/internal/backend"
	"github.com/quern/quern/internal/peers"
	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels"
)

// A Loader returns the float32 GEMM of a shared library.
type Loader func(library string) (kernels.Backend[float32], error)

// findHelper looks for the program that can load shared libraries, which the flag needs.
func findHelper(flag string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	for _, candidate := range []string{filepath.Join(filepath.Dir(self), "quern-peer"), "quern-peer"} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s needs the program quern-peer beside mnistbench or on the PATH; make build gives both",
		flag)
}

// A program is how this process was started.
type program struct {
	args []string
	load Loader // nil in mnistbench itself
}

// gemmOf returns a backend's GEMM, which is nil for Quern's own.
// For a shared library that this program cannot load, the helper takes the process over, and starts the command anew.
func (p program) gemmOf(name string, threads int) (kernels.Backend[float32], error) {
	switch {
	case name == "quern":
		return nil, nil
	case !backend.IsShared(name):
		library, err := backend.Load(name)
		return library.Single, err
	case p.load != nil:
		runtime.LockOSThread() // OpenMP starts a team for each thread that calls
		gemm, err := p.load(name)
		if err != nil {
			return nil, fmt.Errorf("--backend: %w", err)
		}
		return gemm, nil
	}
	helper, err := findHelper("--backend with a shared library")
	if err != nil {
		return nil, err
	}
	err = become(append([]string{helper, "mnistbench"}, p.args...), peers.Environment(pool.Threads(threads)))
	return nil, fmt.Errorf("--backend: cannot start %s: %w", helper, err)
}
