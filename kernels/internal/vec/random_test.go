package vec

import (
	"testing"

	"github.com/quern/quern/internal/cpu"
	"github.com/quern/quern/kernels/internal/kerneltest"
)

func TestRandomKernelsAgreeWithGo(t *testing.T) {
	eachSingle(t, func(t *testing.T, k *Kernels[float32]) {
		reference := For[float32](cpu.Generic)
		for name, pair := range map[string][2]func(randomArgs[float32]){
			"bernoulli": {k.bernoulli, reference.bernoulli},
			"addNormal": {k.addNormal, reference.addNormal},
			"keepSome":  {k.keepSome, reference.keepSome},
		} {
			rng := kerneltest.NewRand()
			kerneltest.EachLength(t, 3, func(v [][]float32) {
				keys := rng.Uint64()
				for i, kernel := range pair {
					draw(kernel, v[i], v[2], 0.7, 2, keys)
				}
				if !allNear(v[0], v[1], 1e-4) {
					t.Fatalf("%s gives %g, but in Go %g", name, v[0], v[1])
				}
			})
		}
	})
}
