package bench

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
)

// A Shape is the product of an M×K and a K×N matrix, either of which may be stored transposed.
type Shape struct {
	M, N, K        int
	TransA, TransB bool
}

// String returns the form that [ParseShapes] takes, such as 784x500x20:TN.
func (s Shape) String() string {
	letter := map[bool]string{false: "N", true: "T"}
	text := fmt.Sprintf("%dx%dx%d:%s%s", s.M, s.N, s.K, letter[s.TransA], letter[s.TransB])
	return strings.TrimSuffix(text, ":NN")
}

func (s Shape) flops() float64 { return 2 * float64(s.M) * float64(s.N) * float64(s.K) }

var shapeSets = map[string]string{
	// What the recipes multiply, and four cubes.
	"standard": `1x500x784 20x500x784 784x500x20:TN 20x10x500 100x500x784 100x784x500:NT 784x500x100:TN 100x2000x500
		1000x2000x500 1000x500x2000:NT 500x2000x1000:TN 1000x10x2000
		64x64x64 256x256x256 1024x1024x1024 2048x2048x2048`,
	// Transformer layers and attention, convolutions after im2col, thin and deep products,
	// and powers of two with their successors.
	"varied": `128x768x768:NT 128x3072x768 512x512x64:NT 512x64x512 8x4096x1024:NT 1x4096x1024:NT 32x1024x4096
		3136x64x576 64x3136x576 196x256x2304:NT 12544x32x27 2000x10x1000:TN 16x16x50000 1000x1000x4
		65x65x65 128x128x128 129x129x129 257x257x257:TT 512x512x512:TN 513x513x513 1025x1025x1025`,
	// Every side from 192 up.
	"large": `192x192x192 256x256x256 256x1024x784 256x1024x512:NT 784x1024x256:TN 200x333x777:TT 513x513x513
		1000x2000x500 1000x500x2000:NT 500x2000x1000:TN 3136x192x576 1024x1024x1024 2048x2048x2048`,
	// From 1 to 512 rows on layers' weights.
	"inference": `1x500x784 1x1536x384 1x4096x1024 2x768x768 4x1024x1024 8x4096x1024 16x1536x384 16x384x1536
		32x1024x4096 64x1000x500 128x1536x384 128x384x1536 256x1024x784 512x3072x768`,
}

// maxElements bounds each operand, at 2 GB of float64.
const maxElements = 1 << 28

var shapeSyntax = regexp.MustCompile(`^([1-9]\d{0,8})X([1-9]\d{0,8})X([1-9]\d{0,8})(?::([NT])([NT]))?$`)

// ParseShapes reads shapes such as 100x784x500:NT and the names of sets: standard, varied, large, inference,
// and random or random:SEED, which draws sixteen.
func ParseShapes(texts []string) ([]Shape, error) {
	var shapes []Shape
	for _, text := range texts {
		more, err := parseShapes(text)
		if err != nil {
			return nil, err
		}
		shapes = append(shapes, more...)
	}
	return shapes, nil
}

func parseShapes(text string) ([]Shape, error) {
	if set, ok := shapeSets[text]; ok {
		return ParseShapes(strings.Fields(set))
	}
	if text == "random" {
		return randomShapes(1), nil
	}
	if digits, ok := strings.CutPrefix(text, "random:"); ok {
		if seed, err := strconv.ParseUint(digits, 10, 64); err == nil {
			return randomShapes(seed), nil
		}
	}
	match := shapeSyntax.FindStringSubmatch(strings.ReplaceAll(strings.ToUpper(text), "×", "X"))
	if match == nil {
		return nil, fmt.Errorf("shape %q is not like 100x784x500 or 100x784x500:NT, "+
			"nor standard, varied, large, inference or random", text)
	}
	var size [3]int
	for i := range size {
		size[i], _ = strconv.Atoi(match[i+1]) // the pattern admits only what fits
	}
	s := Shape{M: size[0], N: size[1], K: size[2], TransA: match[4] == "T", TransB: match[5] == "T"}
	if s.flops()/2/float64(min(s.M, s.N, s.K)) > maxElements {
		return nil, fmt.Errorf("shape %s has an operand of more than %d elements", text, maxElements)
	}
	return []Shape{s}, nil
}

// randomShapes draws sizes from 4 to 2048, evenly on a logarithmic scale.
func randomShapes(seed uint64) []Shape {
	rng := rand.New(rand.NewPCG(seed, 0))
	size := func() int { return int(math.Exp2(2 + 9*rng.Float64())) }
	shapes := make([]Shape, 16)
	for i := range shapes {
		shapes[i] = Shape{M: size(), N: size(), K: size(), TransA: rng.IntN(2) == 0, TransB: rng.IntN(2) == 0}
	}
	return shapes
}
