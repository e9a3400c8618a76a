package gomodule_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/quern/quern/internal/gomodule"
)

func ExampleDownload() {
	_, err := gomodule.Download(context.Background(), "no module@v1.0.0")
	fmt.Println(strings.Contains(err.Error(), "malformed module path"))
	// Output: true
}
