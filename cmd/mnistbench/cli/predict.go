package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/quern/quern/cmd/mnistbench/internal/trained"
	"github.com/quern/quern/mlp"
	"github.com/quern/quern/mnist"
)

type predictor struct {
	*feed
	seenFolder        string
	index, top        int
	byIndex, csv, all bool
	precision         *choice

	out   *printer
	table []prediction // for CSV, whose columns depend on all the files
}

func predictCommand(out *printer) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "predict MODEL [FILE...]",
		Short: "Classify pictures, the rows of a data file, or a test image",
		Example: examples("predict runs/quick-1 seven.png --top 3",
			"predict runs/quick-1 --index 10",
			"predict runs/quick-1 test.csv --all --csv > answers.csv"),
	}
	flags := cmd.Flags()
	p := &predictor{feed: newFeed(flags, out, "classify the test images of "+dataUsage), out: out}
	flags.IntVar(&p.index, "index", 0, "classify and show only this test image, counted from 0")
	flags.IntVar(&p.top, "top", 0, "give the `k` most probable classes")
	flags.BoolVar(&p.all, "all", false, "give the probability of every class")
	flags.BoolVar(&p.csv, "csv", false, "print CSV")
	flags.StringVar(&p.seenFolder, "save-images", "", "save what the network saw, as PNG files in this `folder`")
	p.precision = inferenceFlag(flags)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p.byIndex = flags.Changed("index")
		if flags.Changed("top") && p.top < 1 {
			return usagef("--top is %d; it must be at least 1", p.top)
		}
		defer p.printCSV()
		return p.run(cmd.Context(), args)
	}
	return cmd
}

func (p *predictor) run(ctx context.Context, args []string) error {
	fromData := p.data != "" || p.byIndex
	switch {
	case len(args) == 0 || fromData == (len(args) > 1):
		return usagef("predict needs a MODEL, and then either FILEs or --data")
	case p.csv && p.out.json:
		return usagef("--csv and --json exclude each other")
	}
	switch err := p.open(args[0]); {
	case err != nil:
		return err
	case p.model.Network.Kind != mlp.Classifier:
		return fmt.Errorf("%s is not a classifier, so it has no labels to predict; encode takes it", args[0])
	case p.model.Table && p.seenFolder != "":
		return usagef("--save-images: %s was trained on a table, and sees no images", args[0])
	}
	p.top = min(p.top, len(p.model.Classes))
	if err := runIn(&p.model, p.precision, p.out); err != nil {
		return err
	}
	if fromData {
		return p.predictData(ctx)
	}
	return p.predictFiles(ctx, args[1:])
}

func (p *predictor) predictFiles(ctx context.Context, files []string) error {
	failures := 0
	for _, file := range files {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		set, isPicture, err := p.file(ctx, file)
		if err == nil {
			err = p.classify(set, !isPicture || set.Test.Len() > 1)
		}
		if len(files) == 1 {
			return err
		}
		if err != nil {
			failures++
			p.out.Notice(err.Error())
		}
	}
	if failures > 0 {
		return fmt.Errorf("%d of %d files failed", failures, len(files))
	}
	return nil
}

func (p *predictor) predictData(ctx context.Context) error {
	set, err := p.set(ctx)
	if err != nil {
		return err
	}
	if p.byIndex {
		if p.index < 0 || p.index >= set.Test.Len() {
			return usagef("--index is %d, but %s has test examples 0 to %d", p.index, set.Name, set.Test.Len()-1)
		}
		set.Test = set.Test.Slice(p.index, p.index+1)
		if !p.model.Table {
			p.show(set.Test)
		}
	}
	return p.classify(set, true)
}

// classify prints an answer for each of the set's test examples, which are counted from --index if they are numbered.
func (p *predictor) classify(set *mnist.Set, numbered bool) error {
	images := set.Test
	probabilities, err := p.model.Runner().PredictAll(p.model.Inputs(images))
	if err != nil {
		return fmt.Errorf("%s: %w", set.Name, err)
	}
	answers := make([]prediction, images.Len())
	for i := range answers {
		answer := p.newPrediction(set.Name, probabilities.Row(i))
		if numbered {
			answer.Index = new(p.index + i)
		}
		if images.Labels != nil {
			truth := set.Classes[images.Labels[i]]
			answer.TrueLabel = trained.Label(truth)
			answer.TrueName = p.model.NameOf(truth)
		}
		if p.seenFolder != "" {
			if answer.Seen, err = saveSeen(p.seenFolder, answer, images.Slice(i, i+1)); err != nil {
				return err
			}
		}
		answers[i] = answer
	}
	p.print(answers)
	return nil
}
