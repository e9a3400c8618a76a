package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/quern/quern/cmd/mnistbench/internal/recipes"
	"github.com/quern/quern/cmd/mnistbench/internal/trained"
	"github.com/quern/quern/kernels"
)

// inferenceFlag adds the --precision of the commands that run a trained model.
func inferenceFlag(flags *pflag.FlagSet) *choice {
	return choiceFlag(flags, "precision", "of the weights and the products", "float32", "int8")
}

func runIn(m *trained.Model, precision *choice, out *printer) error {
	p := recipes.PrecisionNamed(precision.name)
	noteIfIdle(out, p)
	return m.RunIn(p)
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
