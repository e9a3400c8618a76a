//go:build xsmm && cgo

package main

/*
#cgo LDFLAGS: -lxsmm -lxsmmnoblas -lm -ldl
#include <libxsmm.h>

// The kernel is fetched once for the batch. libxsmm is column-major, so the factors change places.
static void multiply(int n, int count, const double *a, const double *b, double *c) {
	const double alpha = 1, beta = 0;
	const int noPrefetch = LIBXSMM_GEMM_PREFETCH_NONE;
	libxsmm_dmmfunction kernel = libxsmm_dmmdispatch(n, n, n, NULL, NULL, NULL, &alpha, &beta, NULL, &noPrefetch);
	for (int at = 0; at < count*n*n; at += n*n) {
		kernel(b + at, a + at, c + at);
	}
}
*/
import "C"

func init() {
	xsmm = func(n int, a, b, c []float64) {
		C.multiply(C.int(n), products, (*C.double)(&a[0]), (*C.double)(&b[0]), (*C.double)(&c[0]))
	}
}
