package bench

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/quern/quern/kernels"
)

// A request asks a contender to time one product.
type request struct {
	Shape     Shape
	Double    bool
	Precision kernels.Precision
	Window    time.Duration
}

// A reply has the seconds a call took, or an error. It has neither if the library lacks the precision.
type reply struct {
	Seconds float64
	Error   string
}

// Serve is the main loop of a contender's process: it times and checks the products that
// [Compare] asks for, until its input ends. A nil GEMM sits that precision out.
func Serve(in io.Reader, out io.Writer, single kernels.Backend[float32], double kernels.Backend[float64]) error {
	singles, doubles := trial[float32]{load: floats(single)}, trial[float64]{load: floats(double)}
	reduced := map[kernels.Precision]*trial[float32]{kernels.Int16: {load: inInt16}, kernels.Int8: {load: inInt8}}
	return serve(in, out, func(r request) reply {
		switch {
		case r.Double:
			return doubles.answer(r)
		case r.Precision != kernels.Full:
			return reduced[r.Precision].answer(r)
		default:
			return singles.answer(r)
		}
	})
}

// ServeIntegers is [Serve] for a library's 8-bit GEMM. It gets operands of 7 bits that are quantised already.
func ServeIntegers(in io.Reader, out io.Writer, gemm IntegerGEMM) error {
	t := trial[float32]{load: gemm.load}
	return serve(in, out, t.answer)
}

func serve(in io.Reader, out io.Writer, answer func(request) reply) error {
	requests := json.NewDecoder(in)
	replies := json.NewEncoder(out)
	for {
		var r request
		if err := requests.Decode(&r); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := replies.Encode(answer(r)); err != nil {
			return err
		}
	}
}

// A trial keeps one shape's operands from round to round.
type trial[T kernels.Float] struct {
	load loader[T]
	job
	shape   Shape
	a, b, c kernels.Matrix[T]
	// Comparing C·signs with checksums = A·(B·signs), in float64, covers every element of C.
	signs, checksums []float64
}

func (t *trial[T]) answer(r request) reply {
	if t.load == nil {
		return reply{}
	}
	if t.shape != r.Shape {
		t.prepare(r.Shape)
	}
	for i := range t.c.Data {
		t.c.Data[i] = T(math.NaN())
	}
	seconds := secondsPerCall(r.Window, t.multiply)
	if t.collect != nil {
		t.collect()
	}
	if err := t.check(); err != nil {
		return reply{Error: err.Error()}
	}
	return reply{Seconds: seconds}
}

func (t *trial[T]) prepare(s Shape) {
	rng := rand.New(rand.NewPCG(1, 1))
	random := func(rows, cols int, transposed bool) kernels.Matrix[T] {
		data := kernels.NewVector[T](rows * cols)
		for i := range data {
			data[i] = T(2*rng.Float64() - 1)
		}
		if transposed {
			return kernels.View(cols, rows, data).T()
		}
		return kernels.View(rows, cols, data)
	}
	t.shape = s
	t.a = random(s.M, s.K, s.TransA)
	t.b = random(s.K, s.N, s.TransB)
	t.c = random(s.M, s.N, false)
	t.job = t.load(t.a, t.b, t.c)
	t.signs = make([]float64, s.N)
	for i := range t.signs {
		t.signs[i] = float64(2*rng.IntN(2) - 1)
	}
	t.checksums = times(t.a, s.TransA, times(t.b, s.TransB, t.signs))
	runtime.GC() // now, rather than beside a measurement
}

func (t *trial[T]) check() error {
	epsilon := 0x1p-52
	if float64(T(1+epsilon)) == 1 {
		epsilon = 0x1p-23
	}
	tolerance := 4 * epsilon * float64(t.shape.K+t.shape.N) * math.Sqrt(float64(t.shape.N))
	const deviations, meanSquare = 6, 1.0 / 3 // of an operand's elements
	tolerance += deviations * t.relativeError * meanSquare * math.Sqrt(float64(t.shape.K)*float64(t.shape.N))
	for i, got := range times(t.c, false, t.signs) {
		if want := t.checksums[i]; !(math.Abs(got-want) <= tolerance) {
			return fmt.Errorf("wrong result for %v: row %d has the checksum %g, not %g", t.shape, i, got, want)
		}
	}
	return nil
}

func times[T kernels.Float](m kernels.Matrix[T], transposed bool, x []float64) []float64 {
	y := make([]float64, m.Rows)
	if transposed {
		for j, factor := range x {
			for i, v := range m.T().Row(j) {
				y[i] += float64(v) * factor
			}
		}
		return y
	}
	for i := range y {
		var sum float64
		for j, v := range m.Row(i) {
			sum += float64(v) * x[j]
		}
		y[i] = sum
	}
	return y
}

// secondsPerCall warms call up, then averages it over about the window. A call that is
// far longer than the window warms itself up.
func secondsPerCall(window time.Duration, call func()) float64 {
	start := time.Now()
	calls := 0
	for calls == 0 || time.Since(start) < window/3 {
		call()
		calls++
	}
	warmUp := time.Since(start)
	if warmUp > 10*window {
		return warmUp.Seconds()
	}
	calls = max(1, int(float64(calls)*window.Seconds()/warmUp.Seconds()))
	start = time.Now()
	for range calls {
		call()
	}
	return time.Since(start).Seconds() / float64(calls)
}
