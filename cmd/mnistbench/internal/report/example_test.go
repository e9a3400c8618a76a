package report_test

import (
	"bytes"
	"fmt"
	"image/png"

	"github.com/quern/quern/cmd/mnistbench/internal/report"
	"github.com/quern/quern/kernels"
)

func ExampleSheet() {
	above, below := kernels.View(1, 2, []float32{0, 1}), kernels.View(1, 2, []float32{0.2, 7})
	file, _ := report.Sheet(2, 1, above, below)
	sheet, err := png.Decode(bytes.NewReader(file))
	fmt.Println(sheet.Bounds(), err)
	fmt.Println(sheet.At(10, 10), sheet.At(50, 10), sheet.At(10, 50), sheet.At(50, 50))
	// Output:
	// (0,0)-(64,64) <nil>
	// {0} {255} {51} {255}
}
