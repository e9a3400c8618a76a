package main

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"

	"github.com/quern/quern/cmd/mnistbench/internal/recipes"
	"github.com/quern/quern/mnist"
)

func evalCommand(out *printer) *cobra.Command {
	var data string
	var precision *precisionFlag
	loader := mnist.Loader{Notify: out.Notice}
	cmd := &cobra.Command{
		Use:   "eval MODEL",
		Short: "Score a model on a data set's test part",
		Args:  needs("MODEL"),
		RunE: func(cmd *cobra.Command, args []string) error {
			start := time.Now()
			model, err := recipes.LoadModel(args[0])
			if err != nil {
				return err
			}
			noteIfIdle(out, precision.value())
			if err := model.RunIn(precision.value()); err != nil {
				return err
			}
			set, err := loader.LoadFor(cmd.Context(), cmp.Or(data, model.Data), model.Format)
			if err != nil {
				return err
			}
			done, err := model.Evaluate(set, out.Notice)
			if err != nil {
				return err
			}
			done.Model = recipes.ModelPath(args[0])
			done.Seconds = time.Since(start).Seconds()
			out.Event(done)
			return nil
		},
	}
	cmd.Flags().StringVar(&data, "data", "", dataUsage+" (default: mnist, or fashion for a model trained on it)")
	labelFlag(cmd.Flags(), &loader.Label)
	precision = inferenceFlag(cmd.Flags())
	return cmd
}
