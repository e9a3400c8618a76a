package recipes_test

import (
	"fmt"

	"github.com/quern/quern/cmd/mnistbench/internal/recipes"
)

func ExampleConfig_Check() {
	config := recipes.Presets()[0].Config
	config.Dropout = 1.5
	fmt.Println(config.Recipe, config.Check())
	// Output: quick --dropout is 1.5; it must be below 1
}
