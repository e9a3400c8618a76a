package main

import (
	"math"

	"github.com/quern/quern/kernels"
)

type matrix = kernels.Matrix[float32]

// A linear is PyTorch's nn.Linear, packed.
type linear struct {
	weights kernels.Packed[float32]
	bias    []float32
}

// A norm is PyTorch's nn.LayerNorm.
type norm struct{ gain, bias []float32 }

// A layer is PyTorch's nn.TransformerEncoderLayer with GELU, for one sequence of a fixed length.
type layer struct {
	engine                 kernels.Engine[float32]
	heads                  int
	project, mix, up, down linear
	first, second          norm

	qkv, scores, context, attended, inner matrix
}

// reserve gives l its working memory.
func (l *layer) reserve(tokens int) {
	width := len(l.mix.bias)
	l.qkv = kernels.NewMatrix[float32](tokens, 3*width)
	l.scores = kernels.NewMatrix[float32](l.heads*tokens, tokens)
	l.context = kernels.NewMatrix[float32](tokens, width)
	l.attended = kernels.NewMatrix[float32](tokens, width)
	l.inner = kernels.NewMatrix[float32](tokens, len(l.up.bias))
}

// forward sets y to the layer's outputs for x. Each has a row for each token.
func (l *layer) forward(y, x matrix) {
	const epsilon = 1e-5
	e := l.engine
	e.ForwardPacked(l.qkv, 1, x, l.project.weights, l.project.bias, kernels.Linear)
	l.attend()
	e.ForwardPacked(l.attended, 1, l.context, l.mix.weights, l.mix.bias, kernels.Linear)
	e.LayerNorm(l.attended, l.attended, x, l.first.gain, l.first.bias, epsilon)

	e.ForwardPacked(l.inner, 1, l.attended, l.up.weights, l.up.bias, kernels.GELU)
	e.ForwardPacked(y, 1, l.inner, l.down.weights, l.down.bias, kernels.Linear)
	e.LayerNorm(y, y, l.attended, l.second.gain, l.second.bias, epsilon)
}

// attend sets each head's context to softmax(q·kᵀ/√size)·v. It has no weights, and stays in float32.
func (l *layer) attend() {
	type batch = kernels.Batch[float32]
	e := kernels.Engine[float32]{Threads: l.engine.Threads}
	tokens, width := l.context.Rows, l.context.Cols
	size := width / l.heads
	q := batch{First: l.qkv.Block(0, 0, tokens, size), Step: size}
	k := batch{First: l.qkv.Block(0, width, tokens, size).T(), Step: size}
	v := batch{First: l.qkv.Block(0, 2*width, tokens, size), Step: size}
	scores := batch{First: l.scores.RowRange(0, tokens), Step: tokens * l.scores.Stride}
	context := batch{First: l.context.Block(0, 0, tokens, size), Step: size}

	e.GemmBatch(l.heads, float32(1/math.Sqrt(float64(size))), q, k, 0, scores)
	e.SoftmaxRows(l.scores, l.scores)
	e.GemmBatch(l.heads, 1, scores, v, 0, context)
}
