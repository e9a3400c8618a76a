package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/quern/quern/cmd/mnistbench/internal/recipes"
	"github.com/quern/quern/cmd/mnistbench/internal/trained"
	"github.com/quern/quern/mnist"
)

const (
	dataUsage     = "mnist, fashion, or a folder or file of IDX, npz, npy or CSV data or of pictures"
	runsDataUsage = dataUsage + " (default: the data of the model's run)"
)

// A feed is a model, and the flags that say which data it gets.
type feed struct {
	model trained.Model
	data  string
	// These stand in for a --data that is not given, and its --label.
	ownData, ownLabel string
	loader            mnist.Loader
	part              *choice // nil in the commands that always take the test part
}

func newFeed(flags *pflag.FlagSet, out *printer, usage string) *feed {
	f := &feed{loader: mnist.Loader{Notify: out.Notice}}
	flags.StringVar(&f.data, "data", "", usage)
	labelFlag(flags, &f.loader.Label)
	return f
}

func labelFlag(flags *pflag.FlagSet, label *string) {
	flags.StringVar(label, "label", "",
		"a CSV file's label `column`: its heading, first, last or none (default: what the file makes clear)")
}

func (f *feed) withPart(flags *pflag.FlagSet) *feed {
	f.part = choiceFlag(flags, "part", "of a set that has two", "test", "train")
	return f
}

func (f *feed) open(path string) (err error) {
	f.model, err = trained.Load(path)
	f.ownData = f.model.Data
	return err
}

// openWithRun is open, and makes the data of the model's run the default.
func (f *feed) openWithRun(path string) error {
	if err := f.open(path); err != nil || f.data != "" {
		return err
	}
	f.ownData, f.ownLabel = recipes.DataOf(path, f.model)
	return nil
}

// set reads --data, or the model's own set, in the model's form.
func (f *feed) set(ctx context.Context) (*mnist.Set, error) {
	f.loader.Label = cmp.Or(f.loader.Label, f.ownLabel)
	set, err := f.load(ctx, cmp.Or(f.data, f.ownData))
	if err != nil && f.data == "" && ctx.Err() == nil {
		err = fmt.Errorf("%w; --data chooses other data", err)
	}
	return set, err
}

func (f *feed) load(ctx context.Context, source string) (*mnist.Set, error) {
	f.loader.Training = f.part != nil && f.part.name == "train"
	return f.loader.LoadFor(ctx, source, f.model.Format)
}

var pictureExtensions = []string{
	".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".heic", ".svg", ".pdf",
}

// file reads a data file, or a picture as a set of the characters in it.
func (f *feed) file(ctx context.Context, file string) (set *mnist.Set, isPicture bool, err error) {
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		return nil, false, fmt.Errorf("%s is a folder: name the pictures in it, or give a data set to --data", file)
	}
	picture, err := mnist.ReadPicture(file)
	if errors.Is(err, mnist.ErrNotPicture) && !slices.Contains(pictureExtensions, extensionOf(file)) {
		set, err = f.load(ctx, file)
		return set, false, err
	} else if err != nil {
		return nil, false, err
	}
	images, err := f.model.Prepare(picture)
	if err != nil {
		return nil, false, fmt.Errorf("%s: %w", file, err)
	}
	return &mnist.Set{Name: file, Test: images}, true, nil
}
