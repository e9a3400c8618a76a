package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/stat"

	"github.com/quern/quern/cmd/mnistbench/internal/trained"
	"github.com/quern/quern/internal/console"
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
	"github.com/quern/quern/mnist"
)

func reconstructCommand(out *printer) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reconstruct MODEL OUT.png [FILE...]",
		Short: "Draw images above their reconstructions",
		Long:  "Draw images above what RBMs or an autoencoder make of them.\nFILEs are pictures or data files.",
		Example: examples("reconstruct runs/autoencoder-1 copies.png",
			"reconstruct runs/rbm-1 copies.png seven.jpg two.png"),
	}
	p := newPainter(cmd.Flags(), out, "how many of the first images to take from a data set", 50)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) < 2 || len(args) > 2 && p.data != "" {
			return usagef("reconstruct needs MODEL and OUT.png, and then takes either FILEs or --data")
		}
		if err := p.open(args[0], args[1]); err != nil {
			return err
		}
		return p.reconstruct(cmd.Context(), args[2:])
	}
	return cmd
}

// originals returns the first images of --data, or those of all the files.
func (p *painter) originals(ctx context.Context, files []string) (all []mnist.Images, data string, err error) {
	first := func(images mnist.Images) mnist.Images { return images.Slice(0, min(p.count, images.Len())) }
	if len(files) == 0 {
		set, err := p.set(ctx)
		if err != nil {
			return nil, "", err
		}
		return []mnist.Images{first(set.Test)}, set.Name, nil
	}
	for _, file := range files {
		if ctx.Err() != nil {
			return nil, "", context.Cause(ctx)
		}
		set, isPicture, err := p.file(ctx, file)
		if err != nil {
			return nil, "", err
		}
		if !isPicture {
			set.Test = first(set.Test)
		}
		all = append(all, set.Test)
	}
	return all, "", nil
}

func (p *painter) reconstruct(ctx context.Context, files []string) error {
	sets, data, err := p.originals(ctx, files)
	if err != nil {
		return err
	}
	var values []float32
	for _, images := range sets {
		rows := p.model.Rows(images)
		for i := range rows.Rows {
			values = append(values, rows.Row(i)...)
		}
	}
	width := p.model.Network.Inputs()
	originals := kernels.View(len(values)/width, width, values)
	copies, err := p.model.Network.PredictAll(mlp.Rows(originals))
	if err != nil {
		return err
	}
	squares := trained.SquaredDistances(copies, originals)
	e := fileEvent{Event: "reconstruct", Data: data, ReconError: new(stat.Mean(squares, nil))}
	facts := []string{console.Count(copies.Rows, "image"), fmt.Sprintf("reconstruction error %.3f", *e.ReconError)}
	if data != "" {
		facts[0] += " of " + data
	}
	return p.paint(e, facts, originals, copies)
}
