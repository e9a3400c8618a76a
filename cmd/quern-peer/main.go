// Command quern-peer loads shared libraries for mnistbench, which starts it for "kernels --peer" and "train --backend".
// Loading a library makes a program dynamically linked, so this is kept out of mnistbench.
package main

import (
	"fmt"
	"os"

	"github.com/quern/quern/bench"
	"github.com/quern/quern/cmd/mnistbench/cli"
	"github.com/quern/quern/kernels"
)

func main() {
	var err error
	switch args := os.Args[1:]; {
	case len(args) > 1 && args[0] == "mnistbench":
		os.Exit(cli.Run(args[1:], loadSingle))
	case len(args) == 1:
		err = serveFloats(args[0])
	case len(args) == 2 && args[1] == "int8":
		err = serveIntegers(args[0])
	default:
		fmt.Fprintln(os.Stderr, "quern-peer is started by mnistbench, for kernels --peer and train --backend")
		os.Exit(2)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func loadSingle(library string) (kernels.Backend[float32], error) {
	single, _, err := load(library)
	return single, err
}

func serveFloats(library string) error {
	single, double, err := load(library)
	if err != nil {
		return err
	}
	return bench.Serve(os.Stdin, os.Stdout, single, double)
}

func serveIntegers(library string) error {
	gemm, err := loadIntegers(library)
	if err != nil {
		return err
	}
	return bench.ServeIntegers(os.Stdin, os.Stdout, gemm)
}
