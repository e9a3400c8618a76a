// Package bench measures Quern's kernels beside other libraries, in alternating rounds, and checks every result.
package bench

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/quern/quern/kernels"
)

// A Match says what to compare.
type Match struct {
	Contenders []Contender // the first is the one that is held against the best peer
	Shapes     []Shape
	Double     bool // float64 instead of float32
	Threads    int
	Rounds     int
	Window     time.Duration // for which one contender is timed in one round
	AfterTurn  func()        // if set, is called whenever a contender has been timed
}

// A Score is one contender's speed on one shape. GFLOPS is 0 if it lacks the precision.
type Score struct {
	Name   string  `json:"name"`
	GFLOPS float64 `json:"gflops"` // the median round
	Spread float64 `json:"spread"` // half the interquartile range, as a share of the median
}

// A Result is all contenders' speeds on one shape.
type Result struct {
	Shape    string  `json:"shape"`
	Scores   []Score `json:"scores"`
	Share    float64 `json:"share_of_limit,omitempty"` // of the FMA limit, for the first contender
	BestPeer string  `json:"best_peer,omitempty"`
	Ratio    float64 `json:"ratio,omitempty"` // the first contender's speed over BestPeer's, which runs in floats
	// IntegerRatio is the same over the best peer that runs in integers.
	IntegerRatio float64 `json:"integer_ratio,omitempty"`
}

// Standings are the results of a [Match].
type Standings struct {
	Precision string   `json:"precision"` // of the first contender
	Threads   int      `json:"threads"`
	CPU       string   `json:"cpu,omitempty"`
	Cores     int      `json:"cores,omitempty"` // that the process could use
	Limit     float64  `json:"fma_limit_gflops,omitempty"`
	Results   []Result `json:"results"`
	// MeanRatio and LowestRatio are the geometric mean and the minimum of the results' ratios.
	MeanRatio   float64 `json:"mean_ratio,omitempty"`
	LowestRatio float64 `json:"lowest_ratio,omitempty"`
	// These are the same for the results' integer ratios.
	MeanIntegerRatio   float64 `json:"mean_integer_ratio,omitempty"`
	LowestIntegerRatio float64 `json:"lowest_integer_ratio,omitempty"`
}

// Compare runs a match, and calls progress after each shape. A wrong result is an error.
func Compare(ctx context.Context, m Match, progress func(shapesDone int)) (Standings, error) {
	standings := Standings{
		Precision: "float32",
		Threads:   m.Threads,
		CPU:       cmp.Or(kernels.Describe().CPU, runtime.GOARCH),
		Cores:     runtime.NumCPU(),
	}
	measureLimit := kernels.FMALimit[float32]
	if m.Double {
		standings.Precision = "float64"
		measureLimit = kernels.FMALimit[float64]
	}
	if min(m.Threads, standings.Cores) > runtime.GOMAXPROCS(0) {
		measureLimit = func(int) float64 { return 0 } // the contenders get more cores than this process may use
	}
	if len(m.Contenders) > 0 && m.Contenders[0].Precision != kernels.Full {
		standings.Precision = m.Contenders[0].Precision.String()
	}
	limits := []float64{measureLimit(m.Threads), measureLimit(m.Threads)}
	// Linux ends a contender with the thread that started it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var processes []*process
	for _, c := range m.Contenders {
		p, err := c.start(ctx, m.Threads)
		if err != nil {
			return Standings{}, err
		}
		defer p.stop()
		processes = append(processes, p)
	}
	for _, shape := range m.Shapes {
		result, err := m.play(processes, shape)
		if ctx.Err() != nil {
			return Standings{}, context.Cause(ctx)
		} else if err != nil {
			return Standings{}, err
		}
		standings.Results = append(standings.Results, result)
		limits = append(limits, measureLimit(m.Threads))
		progress(len(standings.Results))
	}
	standings.summarize(quantile(limits, 0.5) / 1e9)
	return standings, nil
}

func (m Match) play(processes []*process, shape Shape) (Result, error) {
	speeds := make([][]float64, len(processes))
	for round := range m.Rounds {
		for turn := range processes {
			i := (round + turn) % len(processes)
			seconds, err := processes[i].ask(request{shape, m.Double, m.Contenders[i].Precision, m.Window})
			if err != nil {
				return Result{}, err
			}
			if m.AfterTurn != nil {
				m.AfterTurn()
			}
			if seconds > 0 {
				speeds[i] = append(speeds[i], shape.flops()/seconds/1e9)
			}
		}
	}
	result := Result{Shape: shape.String()}
	var best, bestInIntegers float64
	for i, c := range m.Contenders {
		score := Score{Name: c.Name}
		if speeds[i] != nil {
			score.GFLOPS = quantile(speeds[i], 0.5)
			score.Spread = (quantile(speeds[i], 0.75) - quantile(speeds[i], 0.25)) / 2 / score.GFLOPS
		}
		result.Scores = append(result.Scores, score)
		switch {
		case i == 0 || !c.Peer:
		case c.Precision == kernels.Full && score.GFLOPS > best:
			best = score.GFLOPS
			result.BestPeer = c.Name
			result.Ratio = result.Scores[0].GFLOPS / best
		case c.Precision != kernels.Full && score.GFLOPS > bestInIntegers:
			bestInIntegers = score.GFLOPS
			result.IntegerRatio = result.Scores[0].GFLOPS / bestInIntegers
		}
	}
	return result, nil
}

func (s *Standings) summarize(limit float64) {
	s.Limit = limit
	var ratios, integerRatios []float64
	for i, r := range s.Results {
		if limit > 0 {
			s.Results[i].Share = r.Scores[0].GFLOPS / limit
		}
		ratios = append(ratios, r.Ratio)
		integerRatios = append(integerRatios, r.IntegerRatio)
	}
	s.MeanRatio, s.LowestRatio = meanAndLowest(ratios)
	s.MeanIntegerRatio, s.LowestIntegerRatio = meanAndLowest(integerRatios)
}

// meanAndLowest returns the geometric mean and the least of the ratios that are not 0.
func meanAndLowest(ratios []float64) (mean, lowest float64) {
	ratios = slices.DeleteFunc(ratios, func(ratio float64) bool { return ratio == 0 })
	if len(ratios) == 0 {
		return 0, 0
	}
	return stat.GeometricMean(ratios, nil), slices.Min(ratios)
}

func quantile(x []float64, q float64) float64 {
	sorted := slices.Sorted(slices.Values(x))
	whole, fraction := math.Modf(q * float64(len(x)-1))
	low, high := sorted[int(whole)], sorted[min(int(whole)+1, len(x)-1)]
	return low + fraction*(high-low)
}
