package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/quern/quern/cmd/mnistbench/internal/recipes"
	"github.com/quern/quern/kernels"
)

// A precisionFlag is one of the precisions that a command takes.
type precisionFlag struct {
	name    string
	choices []string
}

// newPrecisionFlag takes the default first.
func newPrecisionFlag(choices ...string) precisionFlag { return precisionFlag{choices[0], choices} }

func (p *precisionFlag) add(flags *pflag.FlagSet, usage string) {
	flags.Var(p, "precision", usage+": "+strings.Join(p.choices, ", "))
}

func (*precisionFlag) Type() string     { return "name" }
func (p *precisionFlag) String() string { return p.name }

func (p *precisionFlag) Set(name string) error {
	if !slices.Contains(p.choices, name) {
		return errors.New("choose from " + strings.Join(p.choices, ", "))
	}
	p.name = name
	return nil
}

func (p *precisionFlag) value() kernels.Precision { return recipes.PrecisionNamed(p.name) }

// inferenceFlag adds the --precision of the commands that run a trained model.
func inferenceFlag(flags *pflag.FlagSet) *precisionFlag {
	p := newPrecisionFlag("float32", "int8")
	p.add(flags, "of the weights and the products")
	return &p
}

// idleReason says why this CPU would run float32 in place of p, or is empty.
func idleReason(p kernels.Precision) string {
	machine := kernels.Describe()
	if p == kernels.Full || slices.Contains(machine.Reduced, p) {
		return ""
	}
	return fmt.Sprintf("%v gains nothing with this CPU's %s kernels", p, machine.Kernels)
}

func noteIfIdle(out *printer, p kernels.Precision) {
	if reason := idleReason(p); reason != "" {
		out.Notice(reason + ", so float32 runs")
	}
}
