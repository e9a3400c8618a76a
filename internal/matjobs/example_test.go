package matjobs_test

import (
	"fmt"

	"github.com/quern/quern/internal/matjobs"
)

func ExampleNew() {
	for _, job := range matjobs.New(3) {
		fmt.Println(job.Name, matjobs.Agree(job.Run(), job.Run()))
	}
	// Output:
	// Mul true
	// SymOuterK true
	// Cholesky true
	// Solve true
	// QR true
	// SVD true
}
