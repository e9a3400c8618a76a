package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels"
)

type infoEvent struct {
	Event    string   `json:"event"`
	CPU      string   `json:"cpu"`
	L1       int      `json:"l1_bytes"`
	L2       int      `json:"l2_bytes"`
	Guessed  bool     `json:"caches_guessed"`
	Kernels  string   `json:"kernels"`
	Runnable []string `json:"runnable"`
	Reduced  []string `json:"reduced_precisions"`
	Dots     bool     `json:"integer_dots"`
	Threads  int      `json:"threads"`
	Version  string   `json:"version"`
}

func infoCommand(out *printer) *cobra.Command {
	return &cobra.Command{
		Use:   "info",
		Short: "Show the CPU, its caches, the kernels in use, the threads and the version",
		Args:  cobra.NoArgs,
		Run:   func(*cobra.Command, []string) { printInfo(out) },
	}
}

func printInfo(out *printer) {
	m := kernels.Describe()
	e := infoEvent{
		Event:    "info",
		CPU:      cmp.Or(m.CPU, runtime.GOARCH),
		L1:       m.L1,
		L2:       m.L2,
		Guessed:  m.Guessed,
		Kernels:  m.Kernels,
		Runnable: m.Runnable,
		Threads:  pool.Threads(0),
		Version:  version(),
	}
	e.Dots, e.Reduced = m.Dots, []string{}
	for _, p := range m.Reduced {
		e.Reduced = append(e.Reduced, p.String())
	}
	integers := cmp.Or(strings.Join(e.Reduced, ", "), "none that would gain")
	if e.Dots {
		integers += " (VNNI or SDOT)"
	}
	caches := fmt.Sprintf("L1 %d KiB, L2 %d KiB for each thread", e.L1>>10, e.L2>>10)
	if e.Guessed {
		caches += " (a guess: the system does not tell)"
	}
	lines := []string{
		fmt.Sprintf("CPU:      %s", e.CPU),
		fmt.Sprintf("Caches:   %s", caches),
		fmt.Sprintf("Kernels:  %s (can run: %s)", e.Kernels, strings.Join(e.Runnable, ", ")),
		fmt.Sprintf("Integers: %s", integers),
		fmt.Sprintf("Threads:  %d", e.Threads),
		fmt.Sprintf("Version:  %s", e.Version),
	}
	report(out, e, strings.Join(lines, "\n"))
}

func version() string {
	module := "(devel)"
	if build, ok := debug.ReadBuildInfo(); ok {
		module = cmp.Or(build.Main.Version, module)
	}
	return fmt.Sprintf("%s, %s, %s/%s", module, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
