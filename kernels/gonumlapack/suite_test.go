package gonumlapack

import (
	"testing"

	"gonum.org/v1/gonum/lapack/testlapack"
)

// withoutThresholds leaves no matrix too small for our own code, until the test ends.
func withoutThresholds(t *testing.T) {
	usual := smallest
	t.Cleanup(func() { smallest = usual })
	smallest = thresholds{}
}

func TestGonumSuite(t *testing.T) {
	if testing.Short() {
		t.Skip("takes 20 seconds, and far longer with the race detector")
	}
	for name, test := range map[string]func(*testing.T){
		"Dpotrf": func(t *testing.T) { testlapack.DpotrfTest(t, impl) },
		"Dpotrs": func(t *testing.T) { testlapack.DpotrsTest(t, impl) },
		"Dpotri": func(t *testing.T) { testlapack.DpotriTest(t, impl) },
		"Dpocon": func(t *testing.T) { testlapack.DpoconTest(t, impl) },
		"Dgetrf": func(t *testing.T) { testlapack.DgetrfTest(t, impl) },
		"Dgetrs": func(t *testing.T) { testlapack.DgetrsTest(t, impl) },
		"Dgetri": func(t *testing.T) { testlapack.DgetriTest(t, impl) },
		"Dgecon": func(t *testing.T) { testlapack.DgeconTest(t, impl) },
		"Dtrtri": func(t *testing.T) { testlapack.DtrtriTest(t, impl) },
		"Dtrtrs": func(t *testing.T) { testlapack.DtrtrsTest(t, impl) },
		"Dtrcon": func(t *testing.T) { testlapack.DtrconTest(t, impl) },
		"Dlange": func(t *testing.T) { testlapack.DlangeTest(t, impl) },
		"Dlansy": func(t *testing.T) { testlapack.DlansyTest(t, impl) },
		"Dlantr": func(t *testing.T) { testlapack.DlantrTest(t, impl) },
		"Dgeqrf": func(t *testing.T) { testlapack.DgeqrfTest(t, impl) },
		"Dgelqf": func(t *testing.T) { testlapack.DgelqfTest(t, impl) },
		"Dorgqr": func(t *testing.T) { testlapack.DorgqrTest(t, impl) },
		"Dorglq": func(t *testing.T) { testlapack.DorglqTest(t, impl) },
		"Dormqr": func(t *testing.T) { testlapack.DormqrTest(t, impl) },
		"Dormlq": func(t *testing.T) { testlapack.DormlqTest(t, impl) },
		"Dgels":  func(t *testing.T) { testlapack.DgelsTest(t, impl) },
		"Dsyev":  func(t *testing.T) { testlapack.DsyevTest(t, impl) },
		"Dgeev":  func(t *testing.T) { testlapack.DgeevTest(t, impl) },
		"Dgesvd": func(t *testing.T) { testlapack.DgesvdTest(t, impl, 1e-13) }, // gonum's own tolerance
	} {
		t.Run(name+"/usual", test)
		t.Run(name+"/eager", func(t *testing.T) {
			withoutThresholds(t)
			test(t)
		})
	}
}
