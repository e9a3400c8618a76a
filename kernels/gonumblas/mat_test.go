package gonumblas

import (
	"fmt"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/cblas128"
	"gonum.org/v1/gonum/blas/cblas64"
	"gonum.org/v1/gonum/blas/gonum"
	lapack "gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/quern/quern/internal/matjobs"
)

func usePlainGonum() {
	blas64.Use(gonum.Implementation{})
	blas32.Use(gonum.Implementation{})
	cblas128.Use(gonum.Implementation{})
	cblas64.Use(gonum.Implementation{})
	lapack64.Use(lapack.Implementation{})
}

func TestMatGivesGonumsValues(t *testing.T) {
	defer usePlainGonum()
	lists := map[string][]matjobs.Job{"3000×7": matjobs.Lopsided(3000, 7), "3×9000": matjobs.Lopsided(3, 9000)}
	for _, n := range []int{2, 31, 140} {
		lists[fmt.Sprint("n = ", n)] = slices.Concat(matjobs.Usual(n), matjobs.Lighter(n), matjobs.Special(n))
	}
	for size, jobs := range lists {
		for _, job := range jobs {
			usePlainGonum()
			want := job.Prepare().Run().Digest()
			Use()
			if got := job.Prepare().Run().Digest(); !matjobs.Agree(got, want) {
				t.Errorf("%s at %s has the digest %g, but %g in gonum", job.Name, size, got, want)
			}
		}
	}
}
