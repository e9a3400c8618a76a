package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/quern/quern/internal/recipes"
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
	"github.com/quern/quern/mnist"
)

type predictor struct {
	data, seenFolder string
	index            int
	byIndex, csv     bool

	out       *printer
	model     recipes.Model
	hasHeader bool // the CSV heading has been printed
}

func predictCommand(out *printer) *cobra.Command {
	p := &predictor{out: out}
	cmd := &cobra.Command{
		Use:   "predict MODEL [FILE...]",
		Short: "Classify pictures, the rows of a data file, or a test image",
		RunE: func(cmd *cobra.Command, args []string) error {
			p.byIndex = cmd.Flags().Changed("index")
			return p.run(cmd.Context(), args)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&p.data, "data", "", "classify the test images of "+dataUsage)
	flags.IntVar(&p.index, "index", 0, "classify and show only this test image, counted from 0")
	flags.BoolVar(&p.csv, "csv", false, "print CSV")
	flags.StringVar(&p.seenFolder, "save-images", "", "save what the network saw, as PNG files in this `folder`")
	return cmd
}

func (p *predictor) run(ctx context.Context, args []string) (err error) {
	fromData := p.data != "" || p.byIndex
	switch {
	case len(args) == 0 || fromData == (len(args) > 1):
		return usagef("predict needs a MODEL, and then either FILEs or --data")
	case p.csv && p.out.json:
		return usagef("--csv and --json exclude each other")
	}
	if p.model, err = recipes.LoadModel(args[0]); err != nil {
		return err
	}
	if p.model.Network.Kind != mlp.Classifier {
		return fmt.Errorf("%s is not a classifier, so it has no labels to predict", args[0])
	}
	if fromData {
		return p.predictData(ctx, cmp.Or(p.data, p.model.Data))
	}
	failures := 0
	for _, file := range args[1:] {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err = p.predictFile(ctx, file); err != nil && len(args) > 2 {
			failures++
			p.out.Notice(err.Error())
		}
	}
	if failures > 0 {
		return fmt.Errorf("%d of %d files failed", failures, len(args)-1)
	}
	return err
}

func (p *predictor) predictFile(ctx context.Context, file string) error {
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder: name the pictures in it, or give a data set to --data", file)
	}
	picture, err := mnist.ReadPicture(file)
	if errors.Is(err, mnist.ErrNotPicture) && !pictureExtensions[strings.ToLower(filepath.Ext(file))] {
		return p.predictData(ctx, file)
	} else if err != nil {
		return err
	}
	images, err := p.model.Prepare(picture)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return p.classify(file, images, nil)
}

var pictureExtensions = map[string]bool{".png": true, ".jpg": true, ".jpeg": true, ".gif": true, ".bmp": true, ".heic": true, ".svg": true, ".pdf": true}

func (p *predictor) predictData(ctx context.Context, source string) error {
	set, err := mnist.Load(ctx, source, p.out.Notice)
	if err != nil {
		return err
	}
	images, first := recipes.TestPart(set), 0
	if p.byIndex {
		if p.index < 0 || p.index >= images.Len() {
			return usagef("--index is %d, but %s has test images 0 to %d", p.index, source, images.Len()-1)
		}
		images, first = images.Slice(p.index, p.index+1), p.index
		p.show(images)
	}
	return p.classify(source, images, func(i int, answer *prediction) {
		if answer.Index = new(first + i); images.Labels != nil {
			answer.TrueLabel = label(set.Classes[images.Labels[i]])
		}
	})
}

// classify prints an answer for each image. locate, if set, adds its place in a data set.
func (p *predictor) classify(file string, images mnist.Images, locate func(i int, answer *prediction)) error {
	inputs, err := p.model.Inputs(images)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	probabilities, err := p.model.Network.PredictAll(inputs)
	if err != nil {
		return err
	}
	for i := range images.Len() {
		best := kernels.ArgMax(probabilities.Row(i))
		answer := prediction{Event: "prediction", File: file, Label: label(p.model.Classes[best]), Probability: probabilities.At(i, best)}
		if locate != nil {
			locate(i, &answer)
		}
		if p.seenFolder != "" {
			if answer.Seen, err = saveSeen(p.seenFolder, answer, images.Slice(i, i+1)); err != nil {
				return err
			}
		}
		p.print(answer)
	}
	return nil
}
