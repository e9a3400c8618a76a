package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/quern/quern/cmd/mnistbench/internal/recipes"
	"github.com/quern/quern/cmd/mnistbench/internal/trained"
)

func evalCommand(out *printer) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "eval MODEL",
		Short:   "Score a model on a data set's test part, and by class",
		Example: examples("eval runs/quick-1", "eval runs/quick-1 --data mine.csv --precision int8"),
		Args:    needs("MODEL"),
	}
	f := newFeed(cmd.Flags(), out, dataUsage+" (default: mnist, or fashion for a model trained on it)")
	precision := inferenceFlag(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		start := time.Now()
		if err := f.open(args[0]); err != nil {
			return err
		}
		if err := runIn(&f.model, precision, out); err != nil {
			return err
		}
		set, err := f.set(cmd.Context())
		if err != nil {
			return err
		}
		done, err := recipes.Evaluate(f.model, set, out.Notice)
		if err != nil {
			return err
		}
		done.Model = trained.Path(args[0])
		done.Seconds = time.Since(start).Seconds()
		out.Event(done)
		return nil
	}
	return cmd
}
