package mnist

import (
	"fmt"
	"math"
	"slices"

	"github.com/quern/quern/mnist/internal/reader"
)

const (
	// sampled images are enough to tell what a set is like.
	sampled = 256
	// narrowestSpan keeps a scale's reciprocal finite.
	narrowestSpan = 1e-30
)

// chooseKind decides whether the examples are images, which share one scale, or a table, whose columns each get their
// own. In doubt they are a table. That costs images a little accuracy, while the reverse can make a table unlearnable.
func (s *Set) chooseKind() {
	im := &s.Train
	side := reader.Side(im.Width)
	mayBeImages := side >= reader.SurestImage || side >= reader.SmallestImage && !s.named
	switch {
	case !s.shaped && !mayBeImages, im.isStandardisedByPixel():
		s.Table = true
	case s.shaped:
		return
	case side >= reader.SurestImage && !s.named && im.hasPixelRange():
	default:
		s.Table = !im.neighboursAreAlike(side)
	}
	im.Width, im.Height = im.inputs(), 1
	if !s.Table {
		im.Width, im.Height = side, side
	}
}

func (im Images) hasPixelRange() bool {
	if im.Values == nil {
		return true
	}
	whole, isKnown := convention(im.look().usual)
	return isKnown && whole.high == 1
}

// isStandardisedByPixel reports whether the values have both signs and a range that rare ones set, far beyond their
// spread.
func (im Images) isStandardisedByPixel() bool {
	const widest = 12 // standard deviations; noise spans about 9, and handwriting 3
	if im.Values == nil {
		return false
	}
	usual := im.look().usual
	means, deviations := im.moments(sampled)
	var squares float64
	for i, mean := range means {
		squares += mean*mean + deviations[i]*deviations[i]
	}
	return usual.low < 0 && float64(usual.span()) > widest*math.Sqrt(squares/float64(len(means)))
}

// neighboursAreAlike reports whether inputs go more with those beside and below them in a square than with distant
// ones.
func (im Images) neighboursAreAlike(side int) bool {
	means, deviations := im.moments(sampled)
	var near, far, count float64
	standard := make([]float64, im.inputs())
	im.eachSampled(sampled, func(values []float32) {
		for i, v := range values {
			standard[i] = (float64(v) - means[i]) / max(deviations[i], narrowestSpan)
		}
		at := func(i int) float64 { return standard[i%len(standard)] }
		for i, z := range standard {
			near += z * (at(i+1) + at(i+side)) / 2
			far += z * at(i+side*(side/2)+side/2)
			count += z * z
		}
	})
	return near-far > count/10
}

// moments returns each input's mean and standard deviation, over up to count examples.
func (im Images) moments(count int) (means, deviations []float64) {
	means = make([]float64, im.inputs())
	deviations = make([]float64, im.inputs())
	var n float64
	im.eachSampled(count, func(values []float32) { // Welford's method
		n++
		for i, v := range values {
			step := float64(v) - means[i]
			means[i] += step / n
			deviations[i] += step * (float64(v) - means[i])
		}
	})
	for i, squares := range deviations {
		deviations[i] = math.Sqrt(squares / n)
	}
	return means, deviations
}

// An interval is a range of values.
type interval struct{ low, high float32 }

func (r interval) span() float32 { return min(r.high-r.low, math.MaxFloat32) }

func (r interval) String() string {
	short := func(x float32) string {
		if x == float32(int32(x)) {
			return fmt.Sprint(int32(x))
		}
		return fmt.Sprintf("%.4g", x)
	}
	return short(r.low) + " to " + short(r.high)
}

func extentOf(values []float32) interval {
	r := interval{values[0], values[0]}
	for _, v := range values {
		if v < r.low {
			r.low = v
		} else if v > r.high {
			r.high = v
		}
	}
	return r
}

// extent returns the range of all the values.
func (im Images) extent() interval {
	if im.Values != nil {
		return extentOf(im.Values)
	}
	low, high := byte(255), byte(0)
	for _, pixel := range im.Pixels {
		low = min(low, pixel)
		high = max(high, pixel)
		if high-low == 255 {
			break
		}
	}
	return interval{float32(low), float32(high)}
}

// A look is how images use their values.
type look struct {
	usual    interval // which all but one image in a hundred keep to, so that a stray value sets no scale
	hasPaper bool     // most of the margin has one value, near an end of that range
	paper    float32
	bytes    bool
}

func (im Images) look() look {
	var lows, highs, margin []float32
	edge := slices.DeleteFunc(countTo(im.inputs()), func(at int) bool { return !im.isOnEdge(at) })
	im.eachSampled(sampled, func(values []float32) {
		r := extentOf(values)
		lows = append(lows, r.low)
		highs = append(highs, r.high)
		if im.Height > 1 {
			for _, at := range edge {
				margin = append(margin, values[at])
			}
		}
	})
	slices.Sort(lows)
	slices.Sort(highs)
	strays := 0
	if len(lows) >= 4 {
		strays = 1 + len(lows)/100
	}
	l := look{usual: interval{lows[strays], highs[len(highs)-1-strays]}, bytes: im.Values == nil}
	if l.usual.span() <= 0 {
		l.usual = im.extent()
	}
	if span := l.usual.span(); margin != nil && span > 0 {
		slices.Sort(margin)
		l.paper = margin[len(margin)/2]
		from, _ := slices.BinarySearch(margin, l.paper-span/8)
		to, _ := slices.BinarySearch(margin, l.paper+span/8)
		isEven := 5*(to-from) >= 3*len(margin)
		isNearAnEnd := min(l.paper-l.usual.low, l.usual.high-l.paper) <= span/3
		l.hasPaper = isEven && isNearAnEnd
	}
	return l
}

// scale returns the offset and the span that put the paper at 0 and the strongest ink at 1.
func (l look) scale() (offset, span float32) {
	whole := l.usual
	if l.bytes && whole.span() >= 128 {
		whole = interval{0, 255}
	}
	switch {
	case whole.span() < narrowestSpan:
		return whole.low, 1
	case !l.hasPaper:
		return whole.low, whole.span()
	case l.paper-l.usual.low < l.usual.high-l.paper:
		return l.paper, interval{l.paper, whole.high}.span()
	}
	return l.paper, -interval{whole.low, l.paper}.span()
}

// measure returns the part of a set's format that is needed to scale it.
func (s *Set) measure() Format {
	im := s.Train
	f := Format{
		Width:     im.Width,
		Height:    im.Height,
		Table:     s.Table,
		columns:   s.columns,
		trainedOn: provenance{Rows: im.Len()},
	}
	if s.Table {
		f.measureColumns(im)
	} else {
		f.measureImages(im)
	}
	if s.earlier != nil {
		f.inherit(*s.earlier)
	}
	return f
}

func (f *Format) measureImages(im Images) {
	l := im.look()
	f.Scale = uniformScale(l.scale())
	f.hasPaper = l.hasPaper
	all := im.extent()
	f.low, f.high = []float32{all.low}, []float32{all.high}
}

func (f *Format) measureColumns(im Images) {
	f.low = slices.Clone(im.raw(0, make([]float32, im.inputs())))
	f.high = slices.Clone(f.low)
	im.eachSampled(im.Len(), func(values []float32) {
		for i, v := range values {
			f.low[i] = min(f.low[i], v)
			f.high[i] = max(f.high[i], v)
		}
	})
	means, deviations := im.moments(im.Len())
	for i, mean := range means {
		f.Scale.Offset = append(f.Scale.Offset, float32(mean))
		f.Scale.Span = append(f.Scale.Span, usableSpan(float32(deviations[i]), f.low[i]))
	}
}

// usableSpan gives a column that has one value a span of its size, so that another value does not swamp the rest.
func usableSpan(span, value float32) float32 {
	if span < narrowestSpan {
		return max(1, value, -value)
	}
	return span
}
