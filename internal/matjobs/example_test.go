package matjobs_test

import (
	"fmt"
	"math"

	"github.com/quern/quern/internal/matjobs"
)

// A 1×1 matrix a has the singular value |a|, and two vectors of size 1.
func ExampleUsual() {
	digests := map[string]float64{}
	for _, job := range matjobs.Usual(1) {
		digests[job.Name] = job.Prepare().Run().Digest()
	}
	fmt.Printf("%.6f\n", digests["SVD"]-1/digests["Inverse"])
	// Output: 2.000000
}

func ExampleAgree() {
	fmt.Println(matjobs.Agree(2, 2+1e-12), matjobs.Agree(2, 2+1e-6), matjobs.Agree(2, math.NaN()))
	// Output: true false false
}
