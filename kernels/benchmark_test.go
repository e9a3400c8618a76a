package kernels

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/quern/quern/kernels/internal/kerneltest"
)

func dense[T Float](rows, cols int) Matrix[T] { return View(rows, cols, NewVector[T](rows*cols)) }

func reportGFLOPS(b *testing.B, s shape) {
	b.ReportMetric(2*float64(s.m)*float64(s.n)*float64(s.k)*float64(b.N)/b.Elapsed().Seconds()/1e9, "GFLOP/s")
}

func BenchmarkSgemm(b *testing.B) { benchmarkGemm[float32](b) }
func BenchmarkDgemm(b *testing.B) { benchmarkGemm[float64](b) }

func benchmarkGemm[T Float](b *testing.B) {
	for _, s := range []shape{
		{m: 4, n: 4, k: 4}, {m: 1, n: 500, k: 784}, {m: 20, n: 500, k: 784}, {784, 500, 20, true, false},
		{m: 20, n: 10, k: 500}, {100, 784, 500, false, true},
		{m: 64, n: 64, k: 64}, {m: 256, n: 256, k: 256}, {m: 1024, n: 1024, k: 1024},
	} {
		b.Run(s.String(), func(b *testing.B) {
			left, right, c := operands(kerneltest.NewRand(), dense[T], s)
			for b.Loop() {
				Mul(c, left, right)
			}
			reportGFLOPS(b, s)
		})
	}
}

func BenchmarkGemmPacked(b *testing.B) {
	s := shape{100, 784, 500, false, true}
	var e Engine[float32]
	left, right, c := operands(kerneltest.NewRand(), dense[float32], s)
	packed := e.Pack(right)
	for b.Loop() {
		e.GemmPacked(1, left, packed, 0, c)
	}
	reportGFLOPS(b, s)
}

// Many callers that each ask for all threads should together match a few that ask for one.
func BenchmarkCallers(b *testing.B) {
	s := shape{m: 256, n: 256, k: 256}
	for _, setting := range []struct{ callers, threads int }{{2, 1}, {64, 0}} {
		b.Run(fmt.Sprintf("callers=%d/threads=%d", setting.callers, setting.threads), func(b *testing.B) {
			left, right, _ := operands(kerneltest.NewRand(), dense[float32], s)
			var calls atomic.Int64
			var group sync.WaitGroup
			for range setting.callers {
				c := dense[float32](s.m, s.n)
				group.Go(func() {
					for calls.Add(1) <= int64(b.N) {
						Engine[float32]{Threads: setting.threads}.Gemm(1, left, right, 0, c)
					}
				})
			}
			group.Wait()
			reportGFLOPS(b, s)
		})
	}
}

func BenchmarkActivations(b *testing.B) {
	const elements = 10_000
	src := kerneltest.Randomize(kerneltest.NewRand(), NewVector[float32](elements))
	dst := NewVector[float32](elements)
	for _, c := range []struct {
		name string
		row  int
		f    func(dst, src []float32)
	}{
		{"sigmoid", elements, Sigmoid},
		{"tanh", elements, Tanh},
		{"softmax500", 500, Softmax},
		{"softmax10", 10, Softmax},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				for at := 0; at < elements; at += c.row {
					c.f(dst[at:at+c.row], src[at:at+c.row])
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/elements, "ns/element")
		})
	}
}
