package kernels

import (
	"fmt"

	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels/internal/mem"
	"github.com/quern/quern/kernels/internal/tiny"
)

// A Batch is matrices of one shape in the Data of the first. Each starts Step elements after the one before.
// With a Step of 0, a factor is the same in every product.
type Batch[T Float] struct {
	First Matrix[T]
	Step  int
}

// at returns matrix i, which has been checked.
func (b *Batch[T]) at(i int) Matrix[T] {
	m := b.First
	if m.Rows > 0 && m.Cols > 0 {
		m.Data = m.Data[i*b.Step:]
	}
	return m
}

// span panics unless Data holds count matrices, and returns it up to the end of the last.
func (b *Batch[T]) span(name string, count int) []T {
	rows, cols := b.First.stored()
	if rows == 0 || cols == 0 {
		return nil
	}
	size := (rows-1)*b.First.Stride + cols
	if b.Step < 0 || b.Step > 0 && count-1 > (len(b.First.Data)-size)/b.Step {
		panic(fmt.Sprintf("kernels: %s has %d elements, which are not %d matrices of %d at steps of %d",
			name, len(b.First.Data), count, size, b.Step))
	}
	return b.First.Data[:(count-1)*b.Step+size]
}

// GemmBatch is [Engine.Gemm], with the same bits, for each of count products of one shape.
// The matrices of c must not overlap each other, and all of c must lie before or after all of a, and of b.
func (e Engine[T]) GemmBatch(count int, alpha T, a, b Batch[T], beta T, c Batch[T]) {
	checkProduct(&a.First, &b.First, &c.First)
	if count < 0 {
		panic(fmt.Sprintf("kernels: count is %d", count))
	}
	if count == 0 || c.First.Rows == 0 || c.First.Cols == 0 {
		return
	}
	results := c.span("c", count)
	checkSpansApart(results, "a", a.span("a", count))
	checkSpansApart(results, "b", b.span("b", count))
	size := len(results) - (count-1)*c.Step
	for i := 1; i < count; i++ {
		if i*c.Step >= size {
			break // and no later matrix can reach the first
		}
		later := c.at(i)
		checkApart("c", &c.First, "itself", &later)
	}

	job := mem.Take[T, batchJob[T]](&batchJobs)
	*job = batchJob[T]{engine: e, alpha: alpha, beta: beta, a: a, b: b, c: c}
	job.run(count)
	*job = batchJob[T]{}
	mem.Put[T](&batchJobs, job)
}

func checkSpansApart[T Float](results []T, name string, factors []T) {
	if len(factors) > 0 && mem.Cross(results, factors) {
		panic(overlapError{"c", name})
	}
}

// A batchJob is a batch of products cut into tasks.
type batchJob[T Float] struct {
	engine      Engine[T]
	alpha, beta T
	a, b, c     Batch[T]
	products    split
}

var batchJobs mem.Shelf

func (j *batchJob[T]) run(count int) {
	m, n, k := float64(j.c.First.Rows), float64(j.c.First.Cols), float64(j.a.First.Cols)
	cycles := float64(count) * (j.engine.routines().cyclesOf(m, n, k) + leastProductCycles)
	team := teamFor(cycles, j.engine.Threads)
	fewAndLarge := count < leastProductsPerThread*team && cycles > leastSliceCycles*float64(count)
	if fewAndLarge || j.engine.Backend != nil {
		team = 1 // and each product has the threads
	} else {
		j.engine.Threads = 1
	}
	// Short tasks also bound the time in one call of assembly.
	tasks := min(count, max(team, int(cycles/leastSliceCycles)))
	j.products = split{count, 1, tasks}
	pool.Run(j, tasks, team)
}

// Do computes a run of the products.
func (j *batchJob[T]) Do(task int) {
	first, count := j.products.piece(task)
	a, b, c := j.a.at(first), j.b.at(first), j.c.at(first)
	if j.engine.isTiny(j.alpha, &a, &b) {
		p := tiny.Product[T]{More: count - 1, AStep: j.a.Step, BStep: j.b.Step, CStep: j.c.Step}
		describeTiny(&p, j.alpha, &a, &b, j.beta, &c)
		j.engine.routines().tiny.Multiply(&p)
		return
	}
	for i := first; i < first+count; i++ {
		j.engine.run(&product[T]{alpha: j.alpha, a: j.a.at(i), b: j.b.at(i), beta: j.beta, c: j.c.at(i)})
	}
}
