package main

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/quern/quern/bench"
	"github.com/quern/quern/cmd/mnistbench/internal/backend"
	"github.com/quern/quern/internal/atomicfile"
	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels"
)

type kernelsFlags struct {
	peers, shapes, skip []string
	precision           precisionFlag
	rounds              int
	threads             []int
	window              time.Duration
	chart               string
}

func kernelsCommand(out *printer) *cobra.Command {
	f := kernelsFlags{precision: newPrecisionFlag("32", "64", "int16", "int8")}
	cmd := &cobra.Command{
		Use:   "kernels",
		Short: "Compare GEMM with other libraries, and activations with package math",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return f.run(cmd.Context(), out) },
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.peers, "peer", nil, "a shared `library` with cblas_sgemm or dnnl_sgemm; may be repeated")
	flags.StringSliceVar(&f.shapes, "shapes", []string{"standard"},
		"shapes such as 100x784x500:NT, or the sets standard, varied, large, inference and random[:SEED]")
	flags.StringSliceVar(&f.skip, "skip", nil, "columns to leave out, such as gonum or generic; or activations")
	f.precision.add(flags, "bits of a float, or Quern's integers beside float32")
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
	for _, threads := range f.threads {
		match.Threads = threads
		standings, err := bench.Compare(ctx, match, func(done int) { out.Progress("GEMM", done, len(match.Shapes)) })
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
	if !slices.Contains(f.skip, "activations") {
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
	contenders, err := f.contenders()
	return bench.Match{
		Contenders: contenders,
		Shapes:     shapes,
		Double:     f.precision.name == "64",
		Rounds:     f.rounds,
		Window:     f.window,
	}, err
}

// contenders lists the kernels in use, the slower ones, the linked libraries and the peers.
func (f kernelsFlags) contenders() ([]bench.Contender, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	var all []bench.Contender
	machine := kernels.Describe()
	inUse := slices.Index(machine.Runnable, machine.Kernels)
	for _, set := range slices.Backward(machine.Runnable[:inUse+1]) {
		all = append(all, bench.Contender{
			Name:    "quern " + set,
			Command: []string{self, "contender", "quern"},
			Env:     []string{"QUERN_ISA=" + set},
		})
	}
	for _, name := range backend.Names[1:] {
		if _, err := backend.Load(name); err == nil {
			all = append(all, bench.Contender{Name: name, Command: []string{self, "contender", name}, Peer: true})
		}
	}
	for _, library := range f.peers {
		helper, err := findHelper(filepath.Dir(self))
		if err != nil {
			return nil, err
		}
		name, _, _ := strings.Cut(filepath.Base(library), ".")
		all = append(all, bench.Contender{Name: name, Command: []string{helper, library}, Peer: true})
	}
	skipped := func(c bench.Contender) bool { return slices.Contains(f.skip, strings.TrimPrefix(c.Name, "quern ")) }
	all = slices.DeleteFunc(all, skipped)
	if len(all) == 0 {
		return nil, usagef("--skip leaves nothing to measure")
	}
	if reduced := f.precision.value(); reduced != kernels.Full {
		return withIntegers(all, reduced)
	}
	return all, nil
}

// withIntegers puts the fastest kernels in front at a reduced precision, and adds the peers that have it too.
func withIntegers(inFloats []bench.Contender, p kernels.Precision) ([]bench.Contender, error) {
	machine := kernels.Describe()
	if inFloats[0].Name != "quern "+machine.Kernels {
		return nil, usagef("--precision %v times the %s kernels, which --skip leaves out", p, machine.Kernels)
	}
	if reason := idleReason(p); reason != "" {
		return nil, errors.New(reason + ", so float32 would run")
	}
	reduced := func(c bench.Contender) bench.Contender {
		c.Name += " " + p.String()
		c.Precision = p
		return c
	}
	all := []bench.Contender{reduced(inFloats[0])}
	for _, c := range inFloats {
		labelled := c
		labelled.Name += " float32"
		all = append(all, labelled)
		c.Command = append(slices.Clone(c.Command), p.String())
		// Without input, a contender that has this precision ends well, and any other fails.
		if c.Peer && exec.Command(c.Command[0], c.Command[1:]...).Run() == nil {
			all = append(all, reduced(c))
		}
	}
	return all, nil
}

func findHelper(dir string) (string, error) {
	for _, candidate := range []string{filepath.Join(dir, "quern-peer"), "quern-peer"} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", errors.New("--peer needs the program quern-peer beside mnistbench or on the PATH; make build gives both")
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

func contenderCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "contender BACKEND",
		Short:  "Time one library's GEMM for the kernels command",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			library, err := backend.Load(args[0])
			if err != nil {
				return err
			}
			return bench.Serve(os.Stdin, os.Stdout, library.Single, library.Double)
		},
	}
}
