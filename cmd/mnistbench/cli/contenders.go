package cli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/quern/quern/bench"
	"github.com/quern/quern/cmd/mnistbench/internal/backend"
	"github.com/quern/quern/cmd/mnistbench/internal/recipes"
	"github.com/quern/quern/internal/cpu"
	"github.com/quern/quern/kernels"
)

func peerName(library string) string {
	name, _, _ := strings.Cut(filepath.Base(library), ".")
	return name
}

// means reports whether a word of --skip stands for a column, which it may name as its file or the table does.
func means(word, column string) bool {
	plain := func(name string) string {
		return strings.TrimPrefix(strings.ToLower(strings.TrimSpace(name)), "quern ")
	}
	isFile := plain(word) == plain(column)
	return isFile || strings.TrimSpace(word) == bench.LibraryName(column)
}

func (f kernelsFlags) skips(column string) bool {
	return slices.ContainsFunc(f.skip, func(word string) bool { return means(word, column) })
}

// checkSkip takes the columns of other machines and builds too, so that one script serves them all.
func (f kernelsFlags) checkSkip() error {
	var columns []string
	for set := range cpu.Sets {
		columns = append(columns, set.String())
	}
	columns = slices.Concat(columns, backend.Names[1:], []string{"activations"})
	for _, library := range f.peers {
		columns = append(columns, peerName(library))
	}
	for _, word := range f.skip {
		if !slices.ContainsFunc(columns, func(column string) bool { return means(word, column) }) {
			return usagef("--skip has %q: choose from %s", word, strings.Join(columns, ", "))
		}
	}
	return nil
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
		helper, err := findHelper("--peer")
		if err != nil {
			return nil, err
		}
		all = append(all, bench.Contender{Name: peerName(library), Command: []string{helper, library}, Peer: true})
	}
	all = slices.DeleteFunc(all, func(c bench.Contender) bool { return f.skips(c.Name) })
	if len(all) == 0 {
		return nil, usagef("--skip leaves nothing to measure")
	}
	if reduced := recipes.PrecisionNamed(f.precision.name); reduced != kernels.Full {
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
