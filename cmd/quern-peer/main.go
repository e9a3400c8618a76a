// Command quern-peer times a shared library's GEMM for "mnistbench kernels --peer", which starts it.
// Loading a library makes a program dynamically linked, so this is kept out of mnistbench.
package main

import (
	"fmt"
	"os"

	"github.com/quern/quern/bench"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "quern-peer is started by: mnistbench kernels --peer LIBRARY")
		os.Exit(2)
	}
	single, double, err := load(os.Args[1])
	if err == nil {
		err = bench.Serve(os.Stdin, os.Stdout, single, double)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
