package cli

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/quern/quern/bench"
	"github.com/quern/quern/internal/atomicfile"
	"github.com/quern/quern/internal/pool"
)

type kernelsFlags struct {
	peers, shapes, skip []string
	precision           *choice
	rounds              int
	threads             []int
	window              time.Duration
	chart               string
}

func kernelsCommand(out *printer) *cobra.Command {
	var f kernelsFlags
	cmd := &cobra.Command{
		Use:   "kernels",
		Short: "Time GEMM and activations beside other libraries",
		Example: examples("kernels --skip gonum,generic",
			"kernels --shapes varied --peer libopenblas.so --svg gemm.svg"),
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd.Context(), out) },
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.peers, "peer", nil, "a shared `library` with cblas_sgemm or dnnl_sgemm; may be repeated")
	flags.StringSliceVar(&f.shapes, "shapes", []string{"standard"},
		"shapes such as 100x784x500:NT, or the sets standard, varied, large, inference and random[:SEED]")
	flags.StringSliceVar(&f.skip, "skip", nil, "columns to leave out, such as gonum or generic; or activations")
	f.precision = choiceFlag(flags, "precision", "bits of a float, or Quern's integers beside float32",
		"32", "64", "int16", "int8")
	oneAndAll := slices.Compact([]int{1, pool.Threads(0)})
	flags.IntSliceVar(&f.threads, "threads", oneAndAll, "thread counts to compare at")
	flags.IntVar(&f.rounds, "rounds", 7, "turns that each contender gets on each shape")
	flags.DurationVar(&f.window, "window", 20*time.Millisecond, "time measured in one turn")
	flags.StringVar(&f.chart, "svg", "", "also draw a chart into this `file`")
	return cmd
}

func (f kernelsFlags) run(ctx context.Context, out *printer) error {
	match, err := f.match()
	if err != nil {
		return err
	}
	printInfo(out)
	var all []bench.Standings
	turns := len(match.Shapes) * match.Rounds * len(match.Contenders)
	for _, threads := range f.threads {
		match.Threads = threads
		taken := 0
		match.AfterTurn = func() {
			taken++
			out.Progress("GEMM", taken, turns)
		}
		out.Progress("GEMM", 0, 0)
		standings, err := bench.Compare(ctx, match, func(int) {})
		out.endBar()
		if err != nil {
			return err
		}
		all = append(all, standings)
		report(out, struct {
			Event string `json:"event"`
			bench.Standings
		}{"gemm", standings}, "\n"+strings.TrimSpace(standings.Table()))
	}
	if !f.skips("activations") {
		if err := compareActivations(match, out); err != nil {
			return err
		}
	}
	if f.chart == "" {
		return nil
	}
	var chart bytes.Buffer
	if err := bench.WriteChart(&chart, all); err != nil {
		return err
	}
	return atomicfile.Write(f.chart, chart.Bytes())
}

func (f kernelsFlags) match() (bench.Match, error) {
	shapes, err := bench.ParseShapes(f.shapes)
	switch {
	case err != nil:
		return bench.Match{}, usagef("--shapes: %w", err)
	case len(shapes) == 0:
		return bench.Match{}, usagef("--shapes is empty")
	case len(f.threads) == 0 || slices.Min(f.threads) < 1 || slices.Max(f.threads) > 1024:
		return bench.Match{}, usagef("--threads must be from 1 to 1024")
	case f.rounds < 1 || f.window <= 0:
		return bench.Match{}, usagef("--rounds and --window must be positive")
	}
	if err := f.checkSkip(); err != nil {
		return bench.Match{}, err
	}
	contenders, err := f.contenders()
	return bench.Match{
		Contenders: contenders,
		Shapes:     shapes,
		Double:     f.precision.name == "64",
		Rounds:     f.rounds,
		Window:     f.window,
	}, err
}

func compareActivations(match bench.Match, out *printer) error {
	results, err := bench.CompareActivations(match)
	if err != nil {
		return err
	}
	report(out, struct {
		Event   string                   `json:"event"`
		Results []bench.ActivationResult `json:"results"`
	}{"activations", results}, "\n"+strings.TrimSpace(bench.ActivationTable(results)))
	return nil
}
