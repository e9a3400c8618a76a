package gonumblas

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
)

// A grid is a matrix in float64, for the reference loops.
type grid [][]float64

func newGrid(rows, cols int, element func(i, j int) float64) grid {
	g := make(grid, rows)
	for i := range g {
		g[i] = make([]float64, cols)
		for j := range g[i] {
			g[i][j] = element(i, j)
		}
	}
	return g
}

func (g grid) each(element func(i, j int) float64) grid { return newGrid(len(g), len(g[0]), element) }

func (g grid) op(t blas.Transpose) grid {
	if t == blas.NoTrans {
		return g
	}
	return newGrid(len(g[0]), len(g), func(i, j int) float64 { return g[j][i] })
}

func (g grid) times(other grid) grid {
	return newGrid(len(g), len(other[0]), func(i, j int) (sum float64) {
		for p, x := range g[i] {
			sum += x * other[p][j]
		}
		return sum
	})
}

// blend is alpha·g + beta·other, and ignores other if beta is 0.
func (g grid) blend(alpha, beta float32, other grid) grid {
	return g.each(func(i, j int) float64 {
		if beta == 0 {
			return float64(alpha) * g[i][j]
		}
		return float64(alpha)*g[i][j] + float64(beta)*other[i][j]
	})
}

// An operand is float32 data with NaN wherever a routine has no business.
type operand struct {
	data               []float32
	rows, cols, stride int
}

func (o operand) grid() grid {
	return newGrid(o.rows, o.cols, func(i, j int) float64 { return float64(o.data[i*o.stride+j]) })
}

// A trial is one draw of sizes, options and scalars.
type trial struct {
	*testing.T
	rng         *rand.Rand
	m, n, k     int
	side        blas.Side
	uplo        blas.Uplo
	trans       blas.Transpose
	diag        blas.Diag
	alpha, beta float32
}

func (c trial) store(g grid) operand {
	o := operand{rows: len(g), cols: len(g[0]), stride: len(g[0]) + c.rng.IntN(3)}
	o.data = slices.Repeat([]float32{float32(math.NaN())}, (o.rows-1)*o.stride+o.cols)
	for i, row := range g {
		for j, x := range row {
			o.data[i*o.stride+j] = float32(x)
		}
	}
	return o
}

func (c trial) random(rows, cols int) grid {
	return newGrid(rows, cols, func(int, int) float64 { return float64(2*c.rng.Float32() - 1) })
}

// result is what a routine may overwrite: NaN, if beta is 0.
func (c trial) result(rows, cols int) grid {
	if c.beta == 0 {
		return newGrid(rows, cols, func(int, int) float64 { return math.NaN() })
	}
	return c.random(rows, cols)
}

// half keeps the trial's triangle, and has NaN in the other.
func (c trial) half(g grid) grid {
	return g.each(func(i, j int) float64 {
		if i == j || i > j == (c.uplo == blas.Lower) {
			return g[i][j]
		}
		return math.NaN()
	})
}

func (c trial) symmetric(n int) grid {
	g := c.random(n, n)
	return g.each(func(i, j int) float64 { return g[min(i, j)][max(i, j)] })
}

// triangular returns a well-conditioned op(A) and A as it is stored.
func (c trial) triangular(n int) (grid, operand) {
	g := c.half(c.random(n, n))
	stored := c.store(g.each(func(i, j int) float64 {
		switch {
		case i != j:
			return g[i][j] / math.Sqrt(float64(4*n))
		case c.diag == blas.Unit:
			return math.NaN()
		default:
			return 2 + g[i][j]
		}
	}))
	g = stored.grid()
	return g.each(func(i, j int) float64 {
		switch {
		case !math.IsNaN(g[i][j]):
			return g[i][j]
		case i == j:
			return 1
		default:
			return 0
		}
	}).op(c.trans), stored
}

func (c trial) sided(a, b grid) grid {
	if c.side == blas.Left {
		return a.times(b)
	}
	return b.times(a)
}

// expect compares all of got's memory; where want has NaN, and between the rows, NaN must remain.
func (c trial) expect(routine string, got operand, want grid) {
	c.Helper()
	tolerance := 0x1p-23 * float64(8+max(c.m, c.n, c.k))
	for at, x := range got.data {
		row, col := at/got.stride, at%got.stride
		expected := math.NaN()
		if col < got.cols {
			expected = want[row][col]
		}
		tooFar := math.Abs(float64(x)-expected) > tolerance*max(1, math.Abs(expected))
		if math.IsNaN(expected) != math.IsNaN(float64(x)) || tooFar {
			c.Fatalf("%s, m=%d n=%d k=%d, options %c%c%c%c, alpha=%g beta=%g: (%d, %d) is %g, want %g",
				routine, c.m, c.n, c.k, c.side, c.uplo, c.trans, c.diag, c.alpha, c.beta, row, col, x, expected)
		}
	}
}

// eachTrial goes through all sixteen combinations of options at each of several sizes.
func eachTrial(t *testing.T, test func(trial)) {
	atEverySize(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(3, 4))
		for _, size := range [][2]int{{1, 1}, {3, 9}, {20, 3}, {33, 40}, {150, 7}, {6, 140}, {135, 70}, {270, 1}} {
			for options := range 16 {
				test(trial{
					T:     t,
					rng:   rng,
					m:     size[0],
					n:     size[1],
					k:     1 + rng.IntN(70),
					side:  []blas.Side{blas.Left, blas.Right}[options&1],
					uplo:  []blas.Uplo{blas.Upper, blas.Lower}[options>>1&1],
					trans: []blas.Transpose{blas.NoTrans, blas.Trans}[options>>2&1],
					diag:  []blas.Diag{blas.NonUnit, blas.Unit}[options>>3],
					alpha: []float32{1, -0.5}[rng.IntN(2)],
					beta:  []float32{0, 1, 0.5}[rng.IntN(3)],
				})
			}
		}
	})
}

func TestLevel3(t *testing.T) {
	eachTrial(t, func(c trial) {
		impl := Implementation{}
		m, n, k := c.m, c.n, c.k
		order := map[blas.Side]int{blas.Left: m, blas.Right: n}[c.side]
		transB := map[blas.Side]blas.Transpose{blas.Left: blas.NoTrans, blas.Right: blas.ConjTrans}[c.side]

		left, right := c.random(m, k), c.random(k, n)
		old := c.result(m, n)
		a, b, out := c.store(left.op(c.trans)), c.store(right.op(transB)), c.store(old)
		impl.Sgemm(c.trans, transB, m, n, k, c.alpha, a.data, a.stride, b.data, b.stride, c.beta, out.data, out.stride)
		c.expect("gemm", out, left.times(right).blend(c.alpha, c.beta, old))

		other := c.random(m, k)
		square := c.half(c.result(m, m))
		b, out = c.store(other.op(c.trans)), c.store(square)
		impl.Ssyrk(c.uplo, c.trans, m, k, c.alpha, a.data, a.stride, c.beta, out.data, out.stride)
		c.expect("syrk", out, c.half(left.times(left.op(blas.Trans)).blend(c.alpha, c.beta, square)))

		out = c.store(square)
		impl.Ssyr2k(c.uplo, c.trans, m, k, c.alpha, a.data, a.stride, b.data, b.stride, c.beta, out.data, out.stride)
		cross := left.times(other.op(blas.Trans))
		c.expect("syr2k", out, c.half(cross.blend(1, 1, cross.op(blas.Trans)).blend(c.alpha, c.beta, square)))

		s := c.symmetric(order)
		x := c.random(m, n)
		a, b, out = c.store(c.half(s)), c.store(x), c.store(old)
		impl.Ssymm(c.side, c.uplo, m, n, c.alpha, a.data, a.stride, b.data, b.stride, c.beta, out.data, out.stride)
		c.expect("symm", out, c.sided(s, x).blend(c.alpha, c.beta, old))

		triangle, a := c.triangular(order)
		product := c.sided(triangle, x)
		impl.Strmm(c.side, c.uplo, c.trans, c.diag, m, n, c.alpha, a.data, a.stride, b.data, b.stride)
		c.expect("trmm", b, product.blend(c.alpha, 0, nil))

		b = c.store(product)
		impl.Strsm(c.side, c.uplo, c.trans, c.diag, m, n, c.alpha, a.data, a.stride, b.data, b.stride)
		c.expect("trsm", b, x.blend(c.alpha, 0, nil))
	})
}

// A vector is an operand of one column, so its stride is its increment.
func TestLevel2(t *testing.T) {
	eachTrial(t, func(c trial) {
		impl := Implementation{}
		m, n := c.m, c.n

		general, short := c.random(m, n), c.random(n, 1)
		old := c.result(m, 1)
		a, x, out := c.store(general.op(c.trans)), c.store(short), c.store(old)
		impl.Sgemv(c.trans, a.rows, a.cols, c.alpha, a.data, a.stride, x.data, x.stride, c.beta, out.data, out.stride)
		c.expect("gemv", out, general.times(short).blend(c.alpha, c.beta, old))

		long, other := c.random(m, 1), c.random(m, 1)
		y, z, a := c.store(long), c.store(other), c.store(general)
		impl.Sger(m, n, c.alpha, y.data, y.stride, x.data, x.stride, a.data, a.stride)
		c.expect("ger", a, long.times(short.op(blas.Trans)).blend(c.alpha, 1, general))

		s := c.symmetric(m)
		a, out = c.store(c.half(s)), c.store(old)
		impl.Ssymv(c.uplo, m, c.alpha, a.data, a.stride, y.data, y.stride, c.beta, out.data, out.stride)
		c.expect("symv", out, s.times(long).blend(c.alpha, c.beta, old))

		impl.Ssyr2(c.uplo, m, c.alpha, y.data, y.stride, z.data, z.stride, a.data, a.stride)
		cross := long.times(other.op(blas.Trans))
		c.expect("syr2", a, c.half(cross.blend(1, 1, cross.op(blas.Trans)).blend(c.alpha, 1, s)))

		triangle, a := c.triangular(m)
		impl.Strmv(c.uplo, c.trans, c.diag, m, a.data, a.stride, y.data, y.stride)
		c.expect("trmv", y, triangle.times(long))

		y = c.store(triangle.times(long))
		impl.Strsv(c.uplo, c.trans, c.diag, m, a.data, a.stride, y.data, y.stride)
		c.expect("trsv", y, long)
	})
}

func TestLevel1(t *testing.T) {
	eachTrial(t, func(c trial) {
		impl := Implementation{}
		n := c.m
		one, other := c.random(n, 1), c.random(n, 1)
		x, y := c.store(one), c.store(other)
		scalar := func(value float32) operand { return operand{[]float32{value}, 1, 1, 1} }

		c.expect("dot", scalar(impl.Sdot(n, x.data, x.stride, y.data, y.stride)), one.op(blas.Trans).times(other))
		impl.Sswap(n, x.data, x.stride, y.data, y.stride)
		c.expect("swap", y, one)
		impl.Saxpy(n, c.alpha, x.data, x.stride, y.data, y.stride)
		c.expect("axpy", y, other.blend(c.alpha, 1, one))
		impl.Sscal(n, c.alpha, x.data, x.stride)
		c.expect("scal", x, other.blend(c.alpha, 0, nil))

		norm := grid{{math.Sqrt(one.op(blas.Trans).times(one)[0][0])}}
		for _, scale := range []float32{1, 0x1p100, 0x1p-70, 0x1p-100} {
			x = c.store(one.blend(scale, 0, nil))
			c.expect("nrm2", scalar(impl.Snrm2(n, x.data, x.stride)/scale), norm)
		}
	})
}
