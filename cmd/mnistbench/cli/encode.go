package cli

import (
	"bytes"
	"encoding/binary"
	"encoding/csv"
	"fmt"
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
	encode func(codes mlp.Matrix, set *mnist.Set) ([]byte, error)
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
		file, err := format.encode(codes, set)
		if err != nil {
			return err
		}
		if err := atomicfile.Write(path, file); err != nil {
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

// codesAsCSV has any labels in a last column, so that train can read the file.
func codesAsCSV(codes mlp.Matrix, set *mnist.Set) ([]byte, error) {
	var file bytes.Buffer
	w := csv.NewWriter(&file)
	row := make([]string, codes.Cols)
	for unit := range row {
		row[unit] = fmt.Sprint("code_", unit)
	}
	if set.Test.Labels != nil {
		row = append(row, "label")
	}
	_ = w.Write(row) // the writer keeps its first error
	for i := range codes.Rows {
		for unit, v := range codes.Row(i) {
			row[unit] = shortest(v)
		}
		if set.Test.Labels != nil {
			row[codes.Cols] = asText(set.Classes[set.Test.Labels[i]])
		}
		_ = w.Write(row)
	}
	w.Flush()
	return file.Bytes(), w.Error()
}

func codesAsNPY(codes mlp.Matrix, _ *mnist.Set) ([]byte, error) {
	header := fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%d, %d), }", codes.Rows, codes.Cols)
	file := make([]byte, 0, len(npyMark)+npyHeader+4*codes.Rows*codes.Cols)
	file = fmt.Appendf(file, "%s%-*s\n", npyMark, npyHeader-1, header)
	for i := range codes.Rows {
		for _, v := range codes.Row(i) {
			file = binary.LittleEndian.AppendUint32(file, math.Float32bits(v))
		}
	}
	return file, nil
}
