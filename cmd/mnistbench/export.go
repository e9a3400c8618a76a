package main

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/quern/quern/cmd/mnistbench/internal/recipes"
	"github.com/quern/quern/internal/atomicfile"
)

func exportCommand(out *printer) *cobra.Command {
	return &cobra.Command{
		Use:   "export MODEL OUT.onnx",
		Short: "Write a model as ONNX that takes its data's raw values",
		Args:  needs("MODEL", "OUT.onnx"),
		RunE: func(_ *cobra.Command, args []string) error {
			// This keeps swapped arguments from destroying a model.
			if !strings.EqualFold(filepath.Ext(args[1]), ".onnx") {
				return usagef("%s does not end in .onnx", args[1])
			}
			model, err := recipes.LoadModel(args[0])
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
