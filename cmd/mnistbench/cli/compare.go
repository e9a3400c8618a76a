package cli

import (
	"bytes"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/quern/quern/cmd/mnistbench/internal/compare"
	"github.com/quern/quern/internal/atomicfile"
	"github.com/quern/quern/internal/chart"
)

func compareCommand(out *printer) *cobra.Command {
	var svg string
	cmd := &cobra.Command{
		Use:   "compare RUN|RESULTS.json...",
		Short: "Set runs, backends or machines side by side",
		Long:  "Set runs' folders side by side, or files that \"kernels --json\" has written.",
		Example: examples("compare runs/mlp-1 runs/mlp-2",
			"kernels --json > laptop.json",
			"compare laptop.json server.json --svg machines.svg"),
	}
	cmd.Flags().StringVar(&svg, "svg", "", "also draw a chart into this `file`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("svg") {
			if err := checkExtension(svg, ".svg"); err != nil {
				return err
			}
		}
		panels, err := compareAll(args, out)
		if err != nil || svg == "" {
			return err
		}
		var file bytes.Buffer
		if err := chart.Write(&file, panels...); err != nil {
			return err
		}
		return atomicfile.Write(svg, file.Bytes())
	}
	return cmd
}

func compareAll(paths []string, out *printer) ([]chart.Panel, error) {
	var folders, files []string
	for _, path := range paths {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return nil, err
		case info.IsDir():
			folders = append(folders, path)
		default:
			files = append(files, path)
		}
	}
	switch {
	case len(paths) == 0:
		return nil, usagef("compare needs runs' folders, or files that \"kernels --json\" has written")
	case files == nil:
		return compareRuns(folders, out)
	case folders == nil:
		return compareMachines(files, out)
	}
	return nil, usagef("compare takes either runs or the kernels' results, but %s is a folder and %s a file",
		folders[0], files[0])
}

func compareRuns(folders []string, out *printer) ([]chart.Panel, error) {
	runs, err := compare.ReadRuns(folders)
	if err != nil {
		return nil, err
	}
	for _, run := range runs {
		if run.State == "" {
			out.Notice(run.Folder + " has no summary, so its checkpoint speaks for it; train --resume adds one")
		}
	}
	reportAll(out, runs, strings.TrimSpace(runs.Table()))
	return runs.Panels(), nil
}

func compareMachines(files []string, out *printer) ([]chart.Panel, error) {
	groups, err := compare.ReadGroups(files)
	if err != nil {
		return nil, err
	}
	var results []compare.Result
	text := ""
	for _, g := range groups {
		results = append(results, g.Results...)
		text += g.Table() + "\n"
	}
	reportAll(out, results, text+compare.Key())
	return compare.Panels(groups), nil
}
