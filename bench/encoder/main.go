// Command encoder times a transformer's encoder layer that is written on package kernels. bench/peers/encoder.py
// runs it beside ONNX Runtime. It reads the layer's state_dict and then its input as little-endian float32,
// and prints the seconds of a call and the output as JSON.
package main

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"flag"
	"log"
	"os"
	"time"

	"github.com/quern/quern/kernels"
)

// A shape is that of a layer.
type shape struct{ tokens, width, heads, inner int }

// newLayer takes the parameters from next, in the order of PyTorch's state_dict.
func newLayer(e kernels.Engine[float32], s shape, next func(count int) []float32) *layer {
	nextLinear := func(inputs, outputs int) linear {
		weights := kernels.View(outputs, inputs, next(outputs*inputs))
		return linear{e.Pack(weights.T()), next(outputs)}
	}
	l := &layer{
		engine:  e,
		heads:   s.heads,
		project: nextLinear(s.width, 3*s.width),
		mix:     nextLinear(s.width, s.width),
		up:      nextLinear(s.width, s.inner),
		down:    nextLinear(s.inner, s.width),
		first:   norm{next(s.width), next(s.width)},
		second:  norm{next(s.width), next(s.width)},
	}
	l.reserve(s.tokens)
	return l
}

func main() {
	var s shape
	var e kernels.Engine[float32]
	flag.IntVar(&s.tokens, "tokens", 128, "in the sequence")
	flag.IntVar(&s.width, "width", 384, "of a token")
	flag.IntVar(&s.heads, "heads", 12, "of attention")
	flag.IntVar(&s.inner, "inner", 1536, "width between the two last products")
	flag.IntVar(&e.Threads, "threads", 0, "most threads")
	inInt8 := flag.Bool("int8", false, "pack the weights in 8 bits")
	window := flag.Duration("window", 200*time.Millisecond, "time measured, after as much for warming up")
	flag.Parse()
	if *inInt8 {
		e.Precision = kernels.Int8
	}

	in := bufio.NewReader(os.Stdin)
	next := func(count int) []float32 {
		values := kernels.NewVector[float32](count)
		if err := binary.Read(in, binary.LittleEndian, values); err != nil {
			log.Fatal(err)
		}
		return values
	}
	l := newLayer(e, s, next)
	x := kernels.View(s.tokens, s.width, next(s.tokens*s.width))
	y := kernels.View(s.tokens, s.width, kernels.NewVector[float32](s.tokens*s.width))

	result := struct {
		Seconds float64   `json:"seconds"`
		Output  []float32 `json:"output"`
	}{Output: y.Data}
	for range 2 {
		start, calls := time.Now(), 0
		for ; calls == 0 || time.Since(start) < *window; calls++ {
			l.forward(y, x)
		}
		result.Seconds = time.Since(start).Seconds() / float64(calls)
	}
	if err := json.NewEncoder(os.Stdout).Encode(result); err != nil {
		log.Fatal(err)
	}
}
