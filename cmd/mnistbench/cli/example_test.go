package cli_test

import (
	"fmt"

	"github.com/quern/quern/cmd/mnistbench/cli"
)

// Wrong usage has a status of its own.
func ExampleRun() {
	fmt.Println(cli.Run([]string{"train", "mlp", "--epochs", "-1"}, nil))
	// Output: 2
}
