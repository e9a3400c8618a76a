package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/quern/quern/internal/console"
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
		Use:     "info [MODEL]",
		Short:   "Describe a model, or the CPU and the kernels in use",
		Example: examples("info", "info runs/quick-1"),
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return printModel(out, args[0])
			}
			printInfo(out)
			return nil
		},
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
	report(out, e, console.Fields(
		console.Field{Name: "CPU", Value: e.CPU},
		console.Field{Name: "Caches", Value: caches},
		console.Field{Name: "Kernels", Value: e.Kernels + " (can run: " + strings.Join(e.Runnable, ", ") + ")"},
		console.Field{Name: "Integers", Value: integers},
		console.Field{Name: "Threads", Value: fmt.Sprint(e.Threads)},
		console.Field{Name: "Version", Value: e.Version},
	))
}

func version() string {
	module := "(devel)"
	if build, ok := debug.ReadBuildInfo(); ok {
		module = cmp.Or(build.Main.Version, module)
	}
	return fmt.Sprintf("%s, %s, %s/%s", module, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
