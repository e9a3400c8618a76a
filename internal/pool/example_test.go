package pool_test

import (
	"fmt"

	"github.com/quern/quern/internal/pool"
)

func ExampleRun() {
	squares := make([]int, 5)
	pool.Run(pool.Func(func(i int) { squares[i] = i * i }), len(squares), pool.Threads(0))
	fmt.Println(squares)
	// Output: [0 1 4 9 16]
}
