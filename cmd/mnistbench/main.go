// Command mnistbench trains and times networks on MNIST, and compares Quern's kernels with other libraries.
package main

import (
	"os"

	"github.com/quern/quern/cmd/mnistbench/cli"
)

func main() { os.Exit(cli.Run(os.Args[1:], nil)) }
