package report_test

import (
	"fmt"

	"github.com/quern/quern/cmd/mnistbench/internal/report"
)

func ExampleChart_Draw() {
	var chart report.Chart
	chart.Add("test", 1, 900)
	chart.Add("test", 2, 500)
	drawing := chart.Draw()
	fmt.Println(drawing.Paths, drawing.XTicks, drawing.YTicks[len(drawing.YTicks)-1])
	// Output: [M220.0 29.4L220.0 29.4L388.0 107.0] [{52 0} {220 1} {388 2}] {10 1000}
}
