// Package backend finds the GEMM libraries that are linked in, by name.
package backend

import (
	"fmt"
	"regexp"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/gonumblas"
	"github.com/quern/quern/kernels/openblas"
)

// Names lists the libraries that [Load] knows.
var Names = []string{"quern", "gonum", "openblas"}

var sharedName = regexp.MustCompile(`[/\\]|\.(so|dylib|dll)\b`)

// IsShared reports whether a name is that of a shared library's file, which [Load] does not take.
func IsShared(name string) bool { return sharedName.MatchString(name) }

// A Library is the GEMMs of one library. Double is nil if it has only single precision.
type Library struct {
	Single kernels.Backend[float32]
	Double kernels.Backend[float64]
}

// Load returns the library with one of [Names].
func Load(name string) (Library, error) {
	var library openblas.BLAS
	var err error
	switch name {
	case "quern":
		library = gonumblas.Implementation{}
	case "gonum":
		library = gonum.Implementation{}
	case "openblas":
		library, err = openblas.Load()
	default:
		err = fmt.Errorf("unknown backend %q: choose quern, gonum or openblas", name)
	}
	if err != nil {
		return Library{}, err
	}
	return Library{adapt(library.Sgemm), adapt(library.Dgemm)}, nil
}

func adapt[T kernels.Float](
	gemm func(tA, tB blas.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int),
) kernels.Backend[T] {
	option := func(transposed bool) blas.Transpose {
		if transposed {
			return blas.Trans
		}
		return blas.NoTrans
	}
	return func(transA, transB bool, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) {
		gemm(option(transA), option(transB), m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}
