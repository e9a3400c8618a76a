package bench_test

import (
	"fmt"

	"github.com/quern/quern/bench"
)

func ExampleParseShapes() {
	fmt.Println(bench.ParseShapes([]string{"100x784x500:nt", "64x64x64"}))
	// Output: [100x784x500:NT 64x64x64] <nil>
}
