package matjobs

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/cblas128"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

func work(run func() Result, inputs ...*mat.Dense) Work { return Work{inputs, run} }

func mul(a, b mat.Matrix) func() Result {
	return func() Result {
		var product mat.Dense
		product.Mul(a, b)
		return resultOf(&product)
	}
}

func symOuterK(a *mat.Dense) Work {
	return work(func() Result {
		var outer mat.SymDense
		outer.SymOuterK(1, a)
		return resultOf(&outer)
	}, a)
}

func cholesky(a *mat.Dense) Work {
	s := asSymmetric(a)
	return work(func() Result {
		var factor mat.Cholesky
		must(factor.Factorize(s))
		return resultOf(factor.RawU())
	}, a)
}

func choleskySolve(a, b *mat.Dense) Work {
	var factor mat.Cholesky
	must(factor.Factorize(asSymmetric(a)))
	return work(func() Result {
		var x mat.Dense
		must(factor.SolveTo(&x, b) == nil)
		return resultOf(&x)
	}, a, b)
}

func solve(a, b *mat.Dense) Work {
	return work(func() Result {
		var x mat.Dense
		must(x.Solve(a, b) == nil)
		return resultOf(&x)
	}, a, b)
}

func inverse(a *mat.Dense) Work {
	return work(func() Result {
		var x mat.Dense
		must(x.Inverse(a) == nil)
		return resultOf(&x)
	}, a)
}

func qr(a *mat.Dense) Work {
	return work(func() Result {
		var factors mat.QR
		var q, r mat.Dense
		factors.Factorize(a)
		factors.QTo(&q)
		factors.RTo(&r)
		return resultOf(&q, &r)
	}, a)
}

func svd(a *mat.Dense, kind mat.SVDKind) Work {
	return work(func() Result {
		var factors mat.SVD
		must(factors.Factorize(a, kind))
		values := asVector(factors.Values(nil))
		if kind == mat.SVDNone {
			return resultOf(values)
		}
		var u, v mat.Dense
		factors.UTo(&u)
		factors.VTo(&v)
		return resultOf(values, &u, &v)
	}, a)
}

func eigenSym(a *mat.Dense, wantVectors bool) Work {
	s := asSymmetric(a)
	return work(func() Result {
		var eigen mat.EigenSym
		must(eigen.Factorize(s, wantVectors))
		values := asVector(eigen.Values(nil))
		if !wantVectors {
			return resultOf(values)
		}
		var vectors mat.Dense
		eigen.VectorsTo(&vectors)
		return resultOf(values, &vectors)
	}, a)
}

func eigen(a *mat.Dense, kind mat.EigenKind) Work {
	return work(func() (r Result) {
		var eigen mat.Eigen
		must(eigen.Factorize(a, kind))
		values := eigen.Values(nil)
		r.complex[0] = mat.NewCDense(1, len(values), values)
		if kind != mat.EigenNone {
			var vectors mat.CDense
			eigen.VectorsTo(&vectors)
			r.complex[1] = &vectors
		}
		return r
	}, a)
}

func principalComponents(a *mat.Dense) Work {
	return work(func() Result {
		var pc stat.PC
		var vectors mat.Dense
		must(pc.PrincipalComponents(a, nil))
		pc.VectorsTo(&vectors)
		return resultOf(asVector(pc.VarsTo(nil)), &vectors)
	}, a)
}

// complexProduct takes matrices that have the real and the imaginary part of each element in turn.
func complexProduct(a, b *mat.Dense) Work {
	join := func(parts *mat.Dense) cblas128.General {
		rows, cols := parts.Dims()
		m := mat.NewCDense(rows, cols/2, nil).RawCMatrix()
		for i := range m.Data {
			m.Data[i] = complex(parts.RawMatrix().Data[2*i], parts.RawMatrix().Data[2*i+1])
		}
		return m
	}
	left, right := join(a), join(b)
	return work(func() (r Result) {
		product := mat.NewCDense(left.Rows, right.Cols, nil)
		cblas128.Gemm(blas.NoTrans, blas.NoTrans, 1, left, right, 0, product.RawCMatrix())
		r.complex[0] = product
		return r
	}, a, b)
}
