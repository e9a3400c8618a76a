package spectral

import (
	"math"
	"slices"

	"github.com/quern/quern/kernels/internal/linalg"
)

// A reach says which halves of a vector are not zero. The order is that in which a merge gathers the vectors.
type reach uint8

const (
	upperHalf reach = iota
	bothHalves
	lowerHalf
)

// A merge joins two solved halves. In the basis of their vectors, a tridiagonal matrix is diag(d) + z·zᵀ,
// and a bidiagonal one is diag(d) with z for its middle row, where d is 0.
type merge struct {
	engine      engine
	left, right matrix
	d, z        []float64
	reaches     []reach
	split       int // where the vectors' lower halves begin
	middle      int // −1 for a tridiagonal matrix
	kept        []int
}

func (p *problem) merge(e engine, s part) {
	var w workspace
	defer w.Release()
	n := s.size()
	_, lower := p.halves(s)
	m := merge{engine: e, d: p.diagonal[s.first:s.end], z: w.Vector(n), split: lower.first - s.first, middle: -1}
	m.left, m.right = p.blocks(s)
	m.reaches = make([]reach, n)
	for i := m.split; i < n; i++ {
		m.reaches[i] = lowerHalf
	}
	// The halves are joined through one element of each of their vectors, and these two factors.
	above, below := math.Abs(p.beside[lower.first-1]), p.beside[lower.first-1]
	if p.singular {
		m.middle = m.split - 1
		above, m.d[m.middle] = m.d[m.middle], 0
	}
	size := max(vectors.LargestMagnitude(m.d), math.Abs(above), math.Abs(below))
	if !(size > 0) {
		return
	}
	scale := linalg.UnitScale(size)
	vectors.Scale(m.d, scale)
	tolerance := 8 * roundoff * (size * scale)
	if p.singular {
		m.joinBidiagonal(above*scale, below*scale, tolerance)
	} else {
		m.joinTridiagonal(below*scale, tolerance)
	}
	if len(m.kept) > 0 {
		m.combine(&w)
	}
	vectors.Scale(m.d, 1/scale)
}

func (m *merge) takeWeights(above, below float64) {
	for i := range m.z {
		if i < m.split {
			m.z[i] = above * m.right.Row(i)[m.split-1]
		} else {
			m.z[i] = below * m.right.Row(i)[m.split]
		}
	}
}

func (m *merge) joinTridiagonal(beside, tolerance float64) {
	root := math.Sqrt(math.Abs(beside))
	m.takeWeights(root, math.Copysign(root, beside))
	m.deflate(tolerance/(root*math.Sqrt2), tolerance) // dropping z[i] changes the matrix by z[i]·|z|
}

func (m *merge) joinBidiagonal(diagonal, beside, tolerance float64) {
	m.takeWeights(diagonal, beside)
	weight := &m.z[m.middle]
	if n := len(m.d); m.right.Rows > n {
		// The halves' null vectors are turned so that one is the part's.
		cos, sin, length := givens(*weight, beside*m.right.Row(n)[m.split])
		vectors.Rotate(m.right.Row(m.middle), m.right.Row(n), cos, sin)
		*weight = length
		m.reaches[m.middle] = bothHalves
	}
	m.kept = append(make([]int, 0, len(m.d)), m.middle)
	m.deflate(tolerance, tolerance)
	// The pole at 0 cannot be set aside, so it gets some weight and some room.
	if math.Abs(*weight) < tolerance {
		*weight = tolerance
	}
	if len(m.kept) > 1 {
		m.d[m.kept[1]] = max(m.d[m.kept[1]], tolerance/2)
	}
}

// deflate adds to kept, in rising order, the rows that have yet to change. The others have no weight
// to speak of, or a value so near another's that a rotation can give all their weight to that.
func (m *merge) deflate(leastWeight, tolerance float64) {
	d, z := m.d, m.z
	last := -1
	for _, i := range rising(d) {
		if i == m.middle || math.Abs(z[i]) <= leastWeight {
			continue
		}
		if last >= 0 {
			gap, squares := d[i]-d[last], z[i]*z[i]+z[last]*z[last]
			if math.Abs(gap*z[i]*z[last]) <= tolerance*squares {
				m.rotateAway(last, i, math.Sqrt(squares))
				m.kept = m.kept[:len(m.kept)-1]
			}
		}
		m.kept = append(m.kept, i)
		last = i
	}
}

// rotateAway moves the weight of one row to another, which then has the given length.
func (m *merge) rotateAway(from, to int, length float64) {
	cos, sin := m.z[to]/length, m.z[from]/length
	m.z[to] = length
	change := sin * sin * (m.d[to] - m.d[from])
	m.d[from] += change
	m.d[to] -= change
	vectors.Rotate(m.right.Row(to), m.right.Row(from), cos, sin)
	if m.left.Rows > 0 {
		vectors.Rotate(m.left.Row(to), m.left.Row(from), cos, sin)
	}
	if m.reaches[from] != m.reaches[to] {
		m.reaches[to] = bothHalves
	}
}

// combine solves the secular equation of the kept rows. Its values and vectors take the first rows.
func (m *merge) combine(w *workspace) {
	k := len(m.kept)
	q := secular{squared: m.middle >= 0, d: w.Vector(k), z: w.Vector(k)}
	for i, row := range m.kept {
		q.d[i], q.z[i] = m.d[row], m.z[row]
	}
	team := linalg.Team(m.engine, elementsPerRoot*float64(k)*float64(k))
	q.solve(team)

	// With the poles in the order of their reaches, two products leave out the halves that are zero.
	g := gathering{rows: make([]int, 0, k), old: w.Matrix(k, m.right.Cols), shares: w.Matrix(k, k)}
	d, z := w.Vector(k), w.Vector(k)
	for r := range lowerHalf + 1 {
		g.starts[r] = len(g.rows)
		for i, row := range m.kept {
			if m.reaches[row] == r {
				d[len(g.rows)], z[len(g.rows)] = q.d[i], q.z[i]
				g.rows = append(g.rows, row)
			}
		}
	}
	g.findMoves()
	m.transform(m.right, &g, team, func(j int, shares []float64) float64 {
		return vectors.PoleQuotients(shares, d, z, q.roots[j])
	})
	if m.left.Rows > 0 {
		for i := range z {
			z[i] *= d[i]
		}
		middle := slices.Index(g.rows, m.middle)
		m.transform(m.left, &g, team, func(j int, shares []float64) float64 {
			squares := vectors.PoleQuotients(shares, d, z, q.roots[j])
			shares[middle] = -1
			return squares + 1
		})
	}
	for _, move := range g.moves {
		m.d[move.to] = m.d[move.from]
	}
	for j := range k {
		m.d[j] = q.value(j)
	}
}

// A gathering is the kept rows by their reaches, and room for multiplying them.
type gathering struct {
	rows        []int
	starts      [lowerHalf + 1]int
	moves       []move
	old, shares matrix
}

// A move takes a deflated row out of the way of the results, to where a kept one was.
type move struct{ from, to int }

func (g *gathering) findMoves() {
	k := len(g.rows)
	isKept := make([]bool, k)
	for _, row := range g.rows {
		if row < k {
			isKept[row] = true
		}
	}
	from := 0
	for _, row := range g.rows {
		if row >= k {
			from += slices.Index(isKept[from:], false)
			g.moves = append(g.moves, move{from, row})
			from++
		}
	}
}

// transform replaces the kept vectors by their combinations. direction gives each one's shares, and their squares' sum.
func (m *merge) transform(block matrix, g *gathering, team int, direction func(j int, shares []float64) float64) {
	k := len(g.rows)
	linalg.Share(team, k, rootsPerTask, func(first, end int) {
		for j := first; j < end; j++ {
			copy(g.old.Row(j), block.Row(g.rows[j]))
			shares := g.shares.Row(j)
			vectors.Scale(shares, 1/math.Sqrt(direction(j, shares)))
		}
	})
	for _, move := range g.moves {
		copy(block.Row(move.to), block.Row(move.from))
	}
	multiply := func(first, end, col, cols int) {
		shares, old := g.shares.Block(0, first, k, end-first), g.old.Block(first, col, end-first, cols)
		m.engine.Gemm(1, shares, old, 0, block.Block(0, col, k, cols))
	}
	multiply(0, g.starts[lowerHalf], 0, m.split)
	multiply(g.starts[bothHalves], k, m.split, block.Cols-m.split)
}
