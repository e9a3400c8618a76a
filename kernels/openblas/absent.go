//go:build !openblas

package openblas

import "errors"

func load() (BLAS, error) {
	return nil, errors.New("this build has no OpenBLAS: " +
		"install it (Debian: libopenblas-dev) and build with -tags openblas")
}
