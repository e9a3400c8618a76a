package cli

import (
	"github.com/spf13/cobra"

	"github.com/quern/quern/cmd/mnistbench/internal/trained"
	"github.com/quern/quern/internal/atomicfile"
)

func exportCommand(out *printer) *cobra.Command {
	return &cobra.Command{
		Use:     "export MODEL OUT.onnx",
		Short:   "Write a model as ONNX that takes its data's raw values",
		Example: examples("export runs/quick-1 quick.onnx"),
		Args:    needs("MODEL", "OUT.onnx"),
		RunE: func(_ *cobra.Command, args []string) error {
			if err := checkExtension(args[1], ".onnx"); err != nil {
				return err
			}
			model, err := trained.Load(args[0])
			if err != nil {
				return err
			}
			file, err := model.ONNX()
			if err != nil {
				return err
			}
			if err := atomicfile.Write(args[1], file); err != nil {
				return err
			}
			report(out, map[string]string{"event": "export", "file": args[1]}, "wrote "+args[1])
			return nil
		},
	}
}
