package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/quern/quern/kernels"
)

type infoEvent struct {
	Event    string   `json:"event"`
	CPU      string   `json:"cpu"`
	L1       int      `json:"l1_bytes"`
	L2       int      `json:"l2_bytes"`
	Kernels  string   `json:"kernels"`
	Runnable []string `json:"runnable"`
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
		Kernels:  m.Kernels,
		Runnable: m.Runnable,
		Threads:  runtime.GOMAXPROCS(0),
		Version:  version(),
	}
	lines := []string{
		fmt.Sprintf("CPU:      %s", e.CPU),
		fmt.Sprintf("Caches:   L1 %d KiB, L2 %d KiB", e.L1>>10, e.L2>>10),
		fmt.Sprintf("Kernels:  %s (can run: %s)", e.Kernels, strings.Join(e.Runnable, ", ")),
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
