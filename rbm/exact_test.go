package rbm

import (
	"math"
	"testing"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
)

// These RBMs are small enough to enumerate.
const tinyVisible, tinyHidden = 4, 3

// must unwraps a result whose error would be a fault of the test's own setup.
func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

func tiny(linear bool) *RBM {
	m := zeros(tinyVisible, tinyHidden, linear)
	for i, values := range m.parameters() {
		kernels.Stream(i).AddNormal(values, values, 0.7)
	}
	return m
}

// states returns the binary digits of each code as a row.
func states(codes ...int) mlp.Matrix {
	v := kernels.NewMatrix[float32](len(codes), tinyVisible)
	for i, code := range codes {
		for unit := range tinyVisible {
			v.Row(i)[unit] = float32(code >> unit & 1)
		}
	}
	return v
}

// weight is exp(−energy) summed over all hidden states, or integrated numerically over linear ones.
func weight(m *RBM, code int) float64 {
	var visibleTerm float64
	inputs := make([]float64, tinyHidden)
	for j := range inputs {
		inputs[j] = float64(m.HiddenBias[j])
	}
	for i, on := range states(code).Row(0) {
		visibleTerm += float64(on * m.VisibleBias[i])
		for j := range inputs {
			inputs[j] += float64(on * m.Weights.At(i, j))
		}
	}
	if m.Linear {
		total := math.Exp(visibleTerm)
		for _, input := range inputs {
			var integral float64
			for h := -20.0; h < 20; h += 0.25 {
				integral += 0.25 * math.Exp(input*h-h*h/2)
			}
			total *= integral
		}
		return total
	}
	total := 0.0
	for hidden := range 1 << tinyHidden {
		exponent := visibleTerm
		for j, input := range inputs {
			exponent += float64(hidden>>j&1) * input
		}
		total += math.Exp(exponent)
	}
	return total
}

func distribution(m *RBM) (p [1 << tinyVisible]float64) {
	var partition float64
	for code := range p {
		partition += weight(m, code)
	}
	for code := range p {
		p[code] = weight(m, code) / partition
	}
	return p
}

func TestFreeEnergyIsExact(t *testing.T) {
	for _, m := range []*RBM{tiny(false), tiny(true)} {
		for code := range 1 << tinyVisible {
			got := must(m.FreeEnergy(states(code)))[0]
			want := -math.Log(weight(m, code))
			if math.Abs(got-want) > 1e-5 {
				t.Errorf("linear=%v: state %d has the free energy %g, want %g", m.Linear, code, got, want)
			}
		}
	}
}

func TestGibbsReachesTheExactDistribution(t *testing.T) {
	const chains = 20_000
	for _, m := range []*RBM{tiny(false), tiny(true)} {
		v := states(make([]int, chains)...)
		must(m.Gibbs(v, 60, 1))
		var counts [1 << tinyVisible]float64
		for i := range chains {
			counts[int(v.At(i, 0)+2*v.At(i, 1)+4*v.At(i, 2)+8*v.At(i, 3))]++
		}
		for code, p := range distribution(m) {
			if deviation := math.Sqrt(chains * p * (1 - p)); math.Abs(counts[code]-chains*p) > 4*deviation+1 {
				t.Errorf("linear=%v: state %d came %g times, want %.0f ± %.0f",
					m.Linear, code, counts[code], chains*p, deviation)
			}
		}
	}
}

func TestAStacksSamplesHaveTheExactMeans(t *testing.T) {
	const chains, pixels = 20_000, 5
	bottom := zeros(pixels, tinyVisible, false)
	for i, values := range bottom.parameters() {
		kernels.Stream(7+i).AddNormal(values, values, 3)
	}
	stack := Stack{Layers: []*RBM{bottom, tiny(false)}}
	samples := must(stack.Sample(kernels.NewMatrix[float32](chains, pixels), 60, 1))
	for pixel := range pixels {
		var got, want float64
		for i := range chains {
			got += float64(samples.At(i, pixel)) / chains
		}
		for code, p := range distribution(stack.Layers[1]) {
			input := bottom.VisibleBias[pixel]
			for unit, on := range states(code).Row(0) {
				input += on * bottom.Weights.At(pixel, unit)
			}
			want += p / (1 + math.Exp(-float64(input)))
		}
		if math.Abs(got-want) > 4*0.5/math.Sqrt(chains) {
			t.Errorf("pixel %d has the mean %g, want %g", pixel, got, want)
		}
	}
}

func TestTrainingRaisesTheExactLikelihood(t *testing.T) {
	var codes []int
	for i := range 200 {
		codes = append(codes, []int{0b0011, 0b1100}[i%2])
	}
	for name, change := range map[string]func(*RBM, *Settings){
		"CD-1": func(*RBM, *Settings) {},
		"CD-3": func(_ *RBM, s *Settings) { s.GibbsSteps = 3 },
		"persistent": func(_ *RBM, s *Settings) {
			s.Persistent = true
			s.Rate = 0.02
		},
		"linear": func(m *RBM, s *Settings) {
			m.Linear = true
			s.LinearRate = 0.005
		},
	} {
		m := must(New(tinyVisible, tinyHidden, false, 1))
		s := Published()
		s.Batch = 30
		change(m, &s)
		logLikelihood := func() float64 {
			p := distribution(m)
			return math.Log(p[0b0011]*p[0b1100]) / 2
		}
		before := logLikelihood()
		must(0, must(NewTrainer(m, mlp.Rows(states(codes...)), s)).Run(t.Context(), nil))
		// Chance is log 1/16 = −2.77, and the best possible log 1/2 = −0.69.
		if after := logLikelihood(); after < before+1 {
			t.Errorf("%s: the log-likelihood went from %.2f to %.2f", name, before, after)
		}
	}
}
