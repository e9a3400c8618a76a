package matjobs_test

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/quern/quern/internal/matjobs"
)

// For a 1×1 matrix a, the factors of a and of a·aᵀ all come to ±a.
func ExampleNew() {
	size := map[string]float64{}
	for _, job := range matjobs.New(1) {
		size[job.Name] = math.Abs(job.Run().At(0, 0))
	}
	fmt.Printf("%.6f %.6f\n", size["Cholesky"]/size["SVD"], size["QR"]/size["SVD"])
	// (a·b)·(b/a) is b².
	fmt.Printf("%.6f\n", size["Mul"]*size["Solve"]/size["SymOuterK"])
	// Output:
	// 1.000000 1.000000
	// 1.000000
}

func ExampleAgree() {
	a := mat.NewVecDense(2, []float64{1, 2})
	for _, last := range []float64{2 + 1e-12, 2 + 1e-6, math.NaN()} {
		fmt.Println(matjobs.Agree(a, mat.NewVecDense(2, []float64{1, last})))
	}
	fmt.Println(matjobs.Agree(a, a.T()))
	// Output:
	// true
	// false
	// false
	// false
}
