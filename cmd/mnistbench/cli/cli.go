// Package cli is the flags and the printing of mnistbench. It is apart from that command only so that
// quern-peer can run it too, on a shared library.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/quern/quern/cmd/mnistbench/internal/recipes"
	"github.com/quern/quern/kernels"
)

// A usageError is a mistake in the command line.
type usageError struct{ error }

// Run carries out a command line, and returns the exit status. load may be nil.
func Run(args []string, load Loader) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the program at once, unless it is the first one's echo: timeout, for one, sends two.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })

	out := &printer{}
	accepted := false
	root := &cobra.Command{
		Use:   "mnistbench",
		Short: "Train and time networks on MNIST with Quern's kernels",
		Long: "Train and time networks on MNIST with Quern's kernels.\n" +
			"Without a command, this is the same as: mnistbench train quick",
		Example: examples("train quick",
			"predict runs/quick-1 seven.png",
			"train mlp --epochs 3 --backend gonum",
			"compare runs/quick-1 runs/mlp-1",
			"kernels --shapes 256x256x256"),
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRun: func(*cobra.Command, []string) {
			accepted = true
			if err := kernels.Describe().EnvRefused; err != nil {
				out.Notice(err.Error())
			}
		},
	}
	root.PersistentFlags().BoolVar(&out.json, "json", false, "print results as one JSON object a line")
	self := program{args, load}
	makeTrain(root, recipes.Presets()[0].Config, self, out)
	root.Flags().VisitAll(func(flag *pflag.Flag) { flag.Hidden = flag.Name != "json" })
	root.AddCommand(
		trainCommand(self, out),
		evalCommand(out),
		predictCommand(out),
		encodeCommand(out),
		reconstructCommand(out),
		sampleCommand(out),
		importCommand(out),
		exportCommand(out),
		compareCommand(out),
		kernelsCommand(out),
		contenderCommand(),
		infoCommand(out),
	)
	root.SetVersionTemplate("mnistbench {{.Version}}\n")
	fitHelp(root)
	root.SetArgs(args)

	err := root.ExecuteContext(ctx)
	err = cmp.Or(err, out.err)
	out.endBar()
	if err == nil {
		return 0
	}
	out.Notice(err.Error())
	if _, wrongUsage := errors.AsType[usageError](err); wrongUsage || !accepted {
		return 2
	}
	return 1
}

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// needs accepts exactly the named arguments.
func needs(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != len(names) {
			return usagef("%s needs %s, but got %d arguments", cmd.Name(), strings.Join(names, " and "), len(args))
		}
		return nil
	}
}
