// Command gonum times gonum/mat on Quern, on gonum's own BLAS and, built with -tags openblas, on OpenBLAS.
// It fails if their results differ.
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/mat"

	"github.com/quern/quern/internal/matjobs"
	"github.com/quern/quern/kernels/gonumblas"
	"github.com/quern/quern/kernels/openblas"
)

type library struct {
	name string
	blas blas.Float64
	// rest outwaits the library's spinning threads.
	rest time.Duration
}

func main() {
	sizes := flag.String("sizes", "1000", "orders of the matrices")
	rounds := flag.Int("rounds", 7, "turns that each library gets")
	flag.Parse()
	libraries := []library{{"quern", gonumblas.Implementation{}, 0}, {"gonum", gonum.Implementation{}, 0}}
	if linked, err := openblas.Load(); err == nil {
		libraries = append(libraries, library{"openblas", linked, 150 * time.Millisecond})
	}
	for size := range strings.SplitSeq(*sizes, ",") {
		n, err := strconv.Atoi(size)
		if err != nil || n < 1 || *rounds < 1 {
			log.Fatalf("cannot run %d rounds at the size %q", *rounds, size)
		}
		compare(libraries, n, *rounds)
	}
}

func compare(libraries []library, n, rounds int) {
	fmt.Printf("n = %d\n", n)
	jobs := matjobs.New(n)
	logRatios := make([]float64, len(libraries))
	for _, job := range jobs {
		times := make([][]time.Duration, len(libraries))
		results := make([]mat.Matrix, len(libraries))
		for range rounds {
			for i, l := range libraries {
				blas64.Use(l.blas)
				calls := 0
				start := time.Now()
				for batch := 1; time.Since(start) < 5*time.Millisecond; batch *= 2 {
					for range batch {
						results[i] = job.Run()
						calls++
					}
				}
				times[i] = append(times[i], time.Since(start)/time.Duration(calls))
				time.Sleep(l.rest)
			}
		}
		fmt.Printf("  %-10s", job.Name)
		for i, l := range libraries {
			if !matjobs.Agree(results[i], results[0]) {
				log.Fatalf("%s at n = %d differs between %s and %s", job.Name, n, l.name, libraries[0].name)
			}
			slices.Sort(times[i])
			ratio := float64(times[i][rounds/2]) / float64(times[0][rounds/2])
			logRatios[i] += math.Log(ratio)
			fmt.Printf("  %s %10.4g ms (%5.2f×)", l.name, times[i][rounds/2].Seconds()*1e3, ratio)
		}
		fmt.Println()
	}
	for i, l := range libraries[1:] {
		meanRatio := math.Exp(logRatios[i+1] / float64(len(jobs)))
		fmt.Printf("  in geometric mean, quern is %.2f times as fast as %s\n", meanRatio, l.name)
	}
}
