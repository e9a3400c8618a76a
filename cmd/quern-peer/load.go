//go:build (linux || darwin) && (amd64 || arm64)

package main

import (
	"fmt"

	"github.com/ebitengine/purego"

	"github.com/quern/quern/bench"
	"github.com/quern/quern/kernels"
)

// load finds a library's CBLAS or oneDNN entry points. oneDNN has no double precision.
func load(path string) (single kernels.Backend[float32], double kernels.Backend[float64], err error) {
	library, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_GLOBAL)
	if err != nil {
		return nil, nil, err
	}
	if entry, err := purego.Dlsym(library, "dnnl_sgemm"); err == nil {
		return oneDNN(entry), nil, nil
	}
	entry, err := purego.Dlsym(library, "cblas_sgemm")
	if err != nil {
		return nil, nil, fmt.Errorf("%s has neither cblas_sgemm nor dnnl_sgemm", path)
	}
	single = cblas[float32](entry)
	if entry, err := purego.Dlsym(library, "cblas_dgemm"); err == nil {
		double = cblas[float64](entry)
	}
	return single, double, nil
}

func cblas[T kernels.Float](entry uintptr) kernels.Backend[T] {
	const rowMajor = 101
	const noTrans, trans = 111, 112
	var gemm func(order, transA, transB, m, n, k int32, alpha T, a *T, lda int32, b *T, ldb int32,
		beta T, c *T, ldc int32)
	purego.RegisterFunc(&gemm, entry)
	option := map[bool]int32{false: noTrans, true: trans}
	return func(transA, transB bool, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) {
		gemm(rowMajor, option[transA], option[transB], int32(m), int32(n), int32(k),
			alpha, &a[0], int32(lda), &b[0], int32(ldb), beta, &c[0], int32(ldc))
	}
}

// letters are how oneDNN is told of a transpose.
var letters = map[bool]byte{false: 'N', true: 'T'}

func oneDNN(entry uintptr) kernels.Backend[float32] {
	var gemm func(transA, transB byte, m, n, k int, alpha float32, a *float32, lda int, b *float32, ldb int,
		beta float32, c *float32, ldc int)
	purego.RegisterFunc(&gemm, entry)
	return func(transA, transB bool, m, n, k int, alpha float32, a []float32, lda int, b []float32, ldb int,
		beta float32, c []float32, ldc int) {
		gemm(letters[transA], letters[transB], m, n, k, alpha, &a[0], lda, &b[0], ldb, beta, &c[0], ldc)
	}
}

// loadIntegers finds oneDNN's 8-bit GEMM.
func loadIntegers(path string) (bench.IntegerGEMM, error) {
	library, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_GLOBAL)
	if err != nil {
		return nil, err
	}
	entry, err := purego.Dlsym(library, "dnnl_gemm_u8s8s32")
	if err != nil {
		return nil, err
	}
	var gemm func(transA, transB, offsetKind byte, m, n, k int, alpha float32, a *uint8, lda int, aOffset uint8,
		b *int8, ldb int, bOffset int8, beta float32, c *int32, ldc int, cOffset *int32)
	purego.RegisterFunc(&gemm, entry)
	const fixed = 'F'
	noOffset := new(int32)
	return func(transA, transB bool, m, n, k int, a []uint8, lda int, b []int8, ldb int, c []int32, ldc int) {
		gemm(letters[transA], letters[transB], fixed, m, n, k, 1, &a[0], lda, 0, &b[0], ldb, 0, 0, &c[0], ldc, noOffset)
	}, nil
}
