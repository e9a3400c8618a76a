package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/quern/quern/cmd/mnistbench/internal/recipes"
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
	"github.com/quern/quern/mnist"
)

type predictor struct {
	data, seenFolder string
	index            int
	byIndex, csv     bool
	loader           mnist.Loader
	precision        *precisionFlag

	out       *printer
	model     recipes.Model
	hasHeader bool // the CSV heading has been printed
}

func predictCommand(out *printer) *cobra.Command {
	p := &predictor{out: out, loader: mnist.Loader{Notify: out.Notice}}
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
	labelFlag(flags, &p.loader.Label)
	flags.IntVar(&p.index, "index", 0, "classify and show only this test image, counted from 0")
	flags.BoolVar(&p.csv, "csv", false, "print CSV")
	flags.StringVar(&p.seenFolder, "save-images", "", "save what the network saw, as PNG files in this `folder`")
	p.precision = inferenceFlag(flags)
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
	if p.model.Table && p.seenFolder != "" {
		return usagef("--save-images: %s was trained on a table, and sees no images", args[0])
	}
	noteIfIdle(p.out, p.precision.value())
	if err := p.model.RunIn(p.precision.value()); err != nil {
		return err
	}
	if fromData {
		return p.predictData(ctx, cmp.Or(p.data, p.model.Data))
	}
	failures := 0
	for _, file := range args[1:] {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		err = p.predictFile(ctx, file)
		if err != nil && len(args) > 2 {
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
	if errors.Is(err, mnist.ErrNotPicture) && !slices.Contains(pictureExtensions, strings.ToLower(filepath.Ext(file))) {
		return p.predictData(ctx, file)
	} else if err != nil {
		return err
	}
	images, err := p.model.Prepare(picture)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return p.classify(file, images, func(i int, answer *prediction) {
		if images.Len() > 1 {
			answer.Index = new(i)
		}
	})
}

var pictureExtensions = []string{
	".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".heic", ".svg", ".pdf",
}

func (p *predictor) predictData(ctx context.Context, source string) error {
	set, err := p.loader.LoadFor(ctx, source, p.model.Format)
	if err != nil {
		return err
	}
	images := set.Test
	first := 0
	if p.byIndex {
		if p.index < 0 || p.index >= images.Len() {
			return usagef("--index is %d, but %s has test examples 0 to %d", p.index, source, images.Len()-1)
		}
		images = images.Slice(p.index, p.index+1)
		first = p.index
		if !p.model.Table {
			p.show(images)
		}
	}
	return p.classify(source, images, func(i int, answer *prediction) {
		answer.Index = new(first + i)
		if images.Labels != nil {
			answer.TrueLabel = label(set.Classes[images.Labels[i]])
			answer.TrueName = p.nameOf(answer.TrueLabel)
		}
	})
}

// nameOf returns what a label stands for, if the model's classes have names.
func (p *predictor) nameOf(l label) string {
	if class := p.model.Class(string(l)); class >= 0 && p.model.ClassNames != nil {
		return p.model.Name(class)
	}
	return ""
}

// classify prints an answer for each image. locate adds its place in the file.
func (p *predictor) classify(file string, images mnist.Images, locate func(i int, answer *prediction)) error {
	probabilities, err := p.model.Runner().PredictAll(p.model.Inputs(images))
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	for i := range images.Len() {
		best := kernels.ArgMax(probabilities.Row(i))
		answer := prediction{
			Event:       "prediction",
			File:        file,
			Label:       label(p.model.Classes[best]),
			Probability: probabilities.At(i, best),
		}
		answer.Name = p.nameOf(answer.Label)
		locate(i, &answer)
		if p.seenFolder != "" {
			if answer.Seen, err = saveSeen(p.seenFolder, answer, images.Slice(i, i+1)); err != nil {
				return err
			}
		}
		p.print(answer)
	}
	return nil
}
