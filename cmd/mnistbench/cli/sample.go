package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/quern/quern/internal/console"
	"github.com/quern/quern/mlp"
	"github.com/quern/quern/mnist"
)

const usualGibbsSteps, mostGibbsSteps = 1000, 1_000_000

type sampler struct {
	*painter
	steps int // 0 unless given
	noise bool
	seed  uint64
}

func sampleCommand(out *printer) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sample MODEL OUT.png",
		Short: "Draw new images from RBMs or an autoencoder",
		Long: "Draw new images. RBMs run Gibbs chains in the top layer, from the data's images.\n" +
			"An autoencoder decodes random codes, with the mean and covariance of the data's.",
		Example: examples("sample runs/rbm-1 samples.png", "sample runs/rbm-1 samples.png --noise --steps 5000"),
		Args:    needs("MODEL", "OUT.png"),
	}
	s := sampler{painter: newPainter(cmd.Flags(), out, "how many images to draw", 64)}
	cmd.Flags().IntVar(&s.steps, "steps", 0,
		"Gibbs steps in each chain (default: 1000, or fewer if chains from the data fade)")
	cmd.Flags().BoolVar(&s.noise, "noise", false, "start the chains from noise, not from the data")
	cmd.Flags().Uint64Var(&s.seed, "seed", 1234, "seed of the random numbers")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("steps") && (s.steps < 1 || s.steps > mostGibbsSteps) {
			return usagef("--steps is %d; it must be from 1 to %d", s.steps, mostGibbsSteps)
		}
		if s.noise && s.data != "" {
			return usagef("--noise and --data exclude each other")
		}
		if err := s.open(args[0], args[1]); err != nil {
			return err
		}
		draw := s.runChains
		if s.model.Stack == nil {
			draw = s.decode
		}
		// Nothing is lost by leaving long chains behind.
		done := make(chan error, 1)
		go func() { done <- draw(cmd.Context()) }()
		select {
		case err := <-done:
			return err
		case <-cmd.Context().Done():
			return context.Cause(cmd.Context())
		}
	}
	return cmd
}

func (s sampler) runChains(ctx context.Context) (err error) {
	set := &mnist.Set{}
	if !s.noise {
		switch loaded, err := s.set(ctx); {
		case err == nil:
			set = loaded
		case s.data != "":
			return err
		default:
			s.out.Notice("the chains start from noise: " + err.Error())
		}
	}
	starts := s.model.Starts(set.Test, s.count, s.seed)
	steps := cmp.Or(s.steps, usualGibbsSteps)
	var samples mlp.Matrix
	if s.steps == 0 && set.Test.Len() > 0 {
		samples, steps, err = s.model.Wander(starts, steps, s.seed)
	} else {
		samples, err = s.model.Stack.Sample(starts, steps, s.seed)
	}
	if err != nil {
		return err
	}
	if s.steps == 0 && steps < usualGibbsSteps {
		s.out.Notice("longer chains fade or fill with ink; those of RBMs that were trained with --persistent last")
	}
	how := fmt.Sprintf("after %s from %s", console.Count(steps, "Gibbs step"), cmp.Or(set.Name, "noise"))
	e := fileEvent{Event: "sample", Data: set.Name, Steps: steps}
	return s.paint(e, []string{console.Count(s.count, "image"), how}, samples)
}

func (s sampler) decode(ctx context.Context) error {
	if s.noise || s.steps > 0 {
		return usagef("--noise and --steps are for RBMs, and an autoencoder runs no chains")
	}
	set, err := s.set(ctx)
	if err != nil {
		return err
	}
	if set.Test.Len() < 2 {
		return errors.New("an autoencoder needs two examples or more, to know how their codes vary")
	}
	samples, err := s.model.Dream(s.model.Inputs(set.Test), s.count, s.seed)
	if err != nil {
		return err
	}
	facts := []string{console.Count(s.count, "image"), "from codes like those of " + set.Name}
	return s.paint(fileEvent{Event: "sample", Data: set.Name}, facts, samples)
}
