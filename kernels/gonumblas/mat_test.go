package gonumblas

import (
	"testing"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/quern/quern/internal/matjobs"
)

func TestMatGivesGonumsValues(t *testing.T) {
	defer blas64.Use(blas64.Implementation())
	for _, n := range []int{2, 31, 290} {
		for _, job := range matjobs.New(n) {
			blas64.Use(gonum.Implementation{})
			want := job.Run()
			blas64.Use(Implementation{})
			if !matjobs.Agree(job.Run(), want) {
				t.Errorf("%s at n = %d differs from gonum's", job.Name, n)
			}
		}
	}
}
