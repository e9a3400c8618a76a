package cli

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/spf13/cobra"

	"github.com/quern/quern/internal/atomicfile"
	"github.com/quern/quern/internal/console"
	"github.com/quern/quern/mlp"
	"github.com/quern/quern/mnist"
)

// A codeFormat is a kind of file for codes, each of which starts with its mark.
type codeFormat struct {
	mark   string
	encode func(w io.Writer, codes mlp.Matrix, set *mnist.Set) error
}

// npyMark ends in the header's length. NumPy gives a matrix 118 bytes, so these 182 tell our files from its own.
const npyMark, npyHeader = "\x93NUMPY\x01\x00\xb6\x00", 0xb6

var codeFormats = map[string]codeFormat{".csv": {"code_0", codesAsCSV}, ".npy": {npyMark, codesAsNPY}}

func encodeCommand(out *printer) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "encode MODEL OUT.csv|OUT.npy",
		Short: "Write the code that a model gives each example",
		Long: "Write the code that a model gives each example: the top hidden means of RBMs,\n" +
			"an autoencoder's middle layer, or a classifier's last hidden layer.",
		Example: examples("encode runs/autoencoder-1 codes.csv", "encode runs/rbm-1 features.npy --part train"),
		Args:    needs("MODEL", "OUT.csv or OUT.npy"),
	}
	f := newFeed(cmd.Flags(), out, runsDataUsage).withPart(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		path := args[1]
		if err := checkExtension(path, ".csv", ".npy"); err != nil {
			return err
		}
		format := codeFormats[extensionOf(path)]
		if err := checkReplaceable(path, format.mark); err != nil {
			return fmt.Errorf("%w; data goes after --data", err)
		}
		if err := f.openWithRun(args[0]); err != nil {
			return err
		}
		encoder, err := f.model.Encoder()
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		set, err := f.set(cmd.Context())
		if err != nil {
			return err
		}
		codes, err := encoder.PredictAll(f.model.Inputs(set.Test))
		if err != nil {
			return fmt.Errorf("%s: %w", set.Name, err)
		}
		write := func(w io.Writer) error { return format.encode(interruptible{cmd.Context(), w}, codes, set) }
		if err := atomicfile.Stream(path, write); err != nil {
			return err
		}
		e := fileEvent{Event: "encode", File: path, Data: set.Name, Examples: codes.Rows, Width: codes.Cols}
		report(out, e, console.List("wrote "+path+":", []string{
			fmt.Sprintf("%s of %s", console.Count(codes.Rows, f.model.Example()), set.Name),
			console.Count(codes.Cols, "value") + " each",
		}))
		return nil
	}
	return cmd
}

// An interruptible writer fails once its context has ended.
type interruptible struct {
	ctx context.Context
	w   io.Writer
}

func (i interruptible) Write(data []byte) (int, error) {
	if err := context.Cause(i.ctx); err != nil {
		return 0, err
	}
	return i.w.Write(data)
}

// codesAsCSV has any labels in a last column, so that train can read the file.
func codesAsCSV(w io.Writer, codes mlp.Matrix, set *mnist.Set) error {
	headings := make([]string, codes.Cols)
	for unit := range headings {
		headings[unit] = fmt.Sprint("code_", unit)
	}
	labels := set.Test.Labels
	if labels != nil {
		headings = append(headings, "label")
	}
	return writeCSV(w, headings, codes.Rows, func(line csvLine, row int) {
		line.addNumbers(codes.Row(row))
		if labels != nil {
			line.addText(set.Classes[labels[row]])
		}
	})
}

func codesAsNPY(w io.Writer, codes mlp.Matrix, _ *mnist.Set) error {
	header := fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%d, %d), }", codes.Rows, codes.Cols)
	if _, err := fmt.Fprintf(w, "%s%-*s\n", npyMark, npyHeader-1, header); err != nil {
		return err
	}
	return writeRows(w, codes.Rows, codes.Cols, func(file *bytes.Buffer, first, end int) error {
		values := file.AvailableBuffer()
		for row := first; row < end; row++ {
			for _, v := range codes.Row(row) {
				values = binary.LittleEndian.AppendUint32(values, math.Float32bits(v))
			}
		}
		_, err := file.Write(values)
		return err
	})
}
