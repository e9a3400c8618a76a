// Package bench measures Quern's kernels beside other libraries, in alternating rounds, and checks every result.
package bench

import (
	"context"
	"math"
	"runtime"
	"slices"
	"time"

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
	Ratio    float64 `json:"ratio,omitempty"` // the first contender's speed over BestPeer's
}

// Standings are the results of a [Match].
type Standings struct {
	Precision string   `json:"precision"`
	Threads   int      `json:"threads"`
	Limit     float64  `json:"fma_limit_gflops,omitempty"`
	Results   []Result `json:"results"`
	// MeanRatio and LowestRatio are the geometric mean and the minimum of the results' ratios.
	MeanRatio   float64 `json:"mean_ratio,omitempty"`
	LowestRatio float64 `json:"lowest_ratio,omitempty"`
}

// Compare runs a match, and calls progress after each shape. A wrong result is an error.
func Compare(ctx context.Context, m Match, progress func(shapesDone int)) (Standings, error) {
	standings := Standings{Precision: "float32", Threads: m.Threads}
	measureLimit := kernels.FMALimit[float32]
	if m.Double {
		standings.Precision = "float64"
		measureLimit = kernels.FMALimit[float64]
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
			seconds, err := processes[i].ask(request{shape, m.Double, m.Window})
			if err != nil {
				return Result{}, err
			}
			if seconds > 0 {
				speeds[i] = append(speeds[i], shape.flops()/seconds/1e9)
			}
		}
	}
	result := Result{Shape: shape.String()}
	var best float64
	for i, c := range m.Contenders {
		score := Score{Name: c.Name}
		if speeds[i] != nil {
			score.GFLOPS = quantile(speeds[i], 0.5)
			score.Spread = (quantile(speeds[i], 0.75) - quantile(speeds[i], 0.25)) / 2 / score.GFLOPS
		}
		result.Scores = append(result.Scores, score)
		if i > 0 && c.Peer && score.GFLOPS > best {
			best = score.GFLOPS
			result.BestPeer = c.Name
			result.Ratio = result.Scores[0].GFLOPS / score.GFLOPS
		}
	}
	return result, nil
}

func (s *Standings) summarize(limit float64) {
	s.Limit = limit
	var logSum float64
	var ratios []float64
	for i, r := range s.Results {
		if limit > 0 {
			s.Results[i].Share = r.Scores[0].GFLOPS / limit
		}
		if r.Ratio > 0 {
			logSum += math.Log(r.Ratio)
			ratios = append(ratios, r.Ratio)
		}
	}
	if ratios != nil {
		s.MeanRatio = math.Exp(logSum / float64(len(ratios)))
		s.LowestRatio = slices.Min(ratios)
	}
}

func quantile(x []float64, q float64) float64 {
	sorted := slices.Sorted(slices.Values(x))
	whole, fraction := math.Modf(q * float64(len(x)-1))
	low, high := sorted[int(whole)], sorted[min(int(whole)+1, len(x)-1)]
	return low + fraction*(high-low)
}
