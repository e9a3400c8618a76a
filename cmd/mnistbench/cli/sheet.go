package cli

import (
	"fmt"

	"github.com/spf13/pflag"

	sheets "github.com/quern/quern/cmd/mnistbench/internal/report"
	"github.com/quern/quern/internal/atomicfile"
	"github.com/quern/quern/internal/console"
	"github.com/quern/quern/mlp"
)

const mostOnSheet = 1024

// A painter is what reconstruct and sample share: a model that gives images, and a PNG file for them.
type painter struct {
	*feed
	out   *printer
	count int
	path  string
}

func newPainter(flags *pflag.FlagSet, out *printer, countUsage string, count int) *painter {
	p := &painter{feed: newFeed(flags, out, runsDataUsage).withPart(flags), out: out}
	flags.IntVar(&p.count, "count", count, countUsage)
	return p
}

func (p *painter) open(model, path string) error {
	p.path = path
	if p.count < 1 || p.count > mostOnSheet {
		return usagef("--count is %d; it must be from 1 to %d", p.count, mostOnSheet)
	}
	if err := checkExtension(path, ".png"); err != nil {
		return err
	}
	if err := checkReplaceable(path, sheets.SheetMark); err != nil {
		return err
	}
	switch err := p.openWithRun(model); {
	case err != nil:
		return err
	case p.model.Network.Kind != mlp.Autoencoder:
		return fmt.Errorf("%s is a network of the kind %s, but only RBMs and autoencoders give images",
			model, p.model.Network.Kind)
	case p.model.Table:
		return fmt.Errorf("%s was trained on a table, and has no images to draw; eval and encode take it", model)
	}
	return nil
}

// paint writes the sheet, and tells of it.
func (p *painter) paint(e fileEvent, facts []string, stacked ...mlp.Matrix) error {
	file, err := sheets.Sheet(p.model.Width, p.model.Height, stacked...)
	if err != nil {
		return err
	}
	if err := atomicfile.Write(p.path, file); err != nil {
		return err
	}
	e.File = p.path
	e.Examples = stacked[0].Rows
	report(p.out, e, console.List("wrote "+p.path+":", facts))
	return nil
}
