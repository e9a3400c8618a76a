package bench

import (
	"bytes"
	"encoding/xml"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"gonum.org/v1/gonum/blas"

	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/gonumblas"
)

// The test binary is its own contender.
func TestMain(m *testing.M) {
	part := os.Getenv("CONTENDER")
	if part == "" {
		os.Exit(m.Run())
	}
	if part == "integers" {
		if ServeIntegers(os.Stdin, os.Stdout, integerLoops) != nil {
			os.Exit(1)
		}
		return
	}
	option := map[bool]blas.Transpose{false: blas.NoTrans, true: blas.Trans}
	gemm := func(transA, transB bool, m, n, k int, alpha float32, a []float32, lda int, b []float32, ldb int,
		beta float32, c []float32, ldc int) {
		gonumblas.Implementation{}.Sgemm(option[transA], option[transB], m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
		if part == "wrong" {
			c[len(c)-1] += 0.05
		}
	}
	if part == "crashing" || Serve(os.Stdin, os.Stdout, gemm, nil) != nil {
		os.Exit(1)
	}
}

func integerLoops(_, _ bool, m, n, k int, a []uint8, lda int, b []int8, ldb int, c []int32, ldc int) {
	for at := range m * n {
		i, j := at/n, at%n
		c[i*ldc+j] = 0
		for p := range k {
			c[i*ldc+j] += int32(a[i*lda+p]) * int32(b[p*ldb+j])
		}
	}
}

func TestCompareInIntegers(t *testing.T) {
	m := match("ours", "floats", "integers")
	m.Shapes = []Shape{{M: 3, N: 70, K: 100}}
	m.Contenders[0].Precision = kernels.Int8
	m.Contenders[2].Precision = kernels.Int8
	s, err := Compare(t.Context(), m, func(int) {})
	if err != nil {
		t.Fatal(err)
	}
	r := s.Results[0]
	ours, floats, integers := r.Scores[0].GFLOPS, r.Scores[1].GFLOPS, r.Scores[2].GFLOPS
	if s.Precision != "int8" || r.Ratio != ours/floats || r.IntegerRatio != ours/integers {
		t.Errorf("got %+v", s)
	}
	if table := s.Table(); !strings.Contains(table, "best float32 peer") || !strings.Contains(table, "best int8 peer") {
		t.Errorf("the table does not name the precisions:\n%s", table)
	}
	m.Shapes[0] = Shape{M: 3, N: 70, K: 70, TransB: true} // which the loops ignore
	if _, err := Compare(t.Context(), m, func(int) {}); err == nil || !strings.Contains(err.Error(), "wrong result") {
		t.Errorf("a wrong product gave the error %v", err)
	}
}

func match(parts ...string) Match {
	m := Match{
		Shapes:  []Shape{{30, 20, 100, true, false}, {5, 6, 7, false, true}},
		Threads: 1,
		Rounds:  3,
		Window:  time.Millisecond,
	}
	for _, part := range parts {
		m.Contenders = append(m.Contenders, Contender{
			Name:    part,
			Command: []string{os.Args[0]},
			Env:     []string{"CONTENDER=" + part},
			Peer:    true,
		})
	}
	return m
}

func TestCompare(t *testing.T) {
	s, err := Compare(t.Context(), match("ours", "<peer>"), func(int) {})
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range s.Results {
		if r.BestPeer != "<peer>" || r.Ratio != r.Scores[0].GFLOPS/r.Scores[1].GFLOPS {
			t.Errorf("got %+v", r)
		}
	}
	if want := math.Sqrt(s.Results[0].Ratio * s.Results[1].Ratio); math.Abs(s.MeanRatio-want) > 1e-9 {
		t.Errorf("the mean ratio is %g, want %g", s.MeanRatio, want)
	}
	var chart bytes.Buffer
	err = WriteChart(&chart, []Standings{s})
	wellFormed := xml.Unmarshal(chart.Bytes(), new(struct{})) == nil
	if err != nil || !wellFormed || !strings.Contains(chart.String(), "&lt;peer&gt;") {
		t.Errorf("the chart is not sound XML (%v): %s", err, &chart)
	}
}

func TestMoreThreadsThanCoresGiveAPossibleLimit(t *testing.T) {
	const beyondAnyCore = 500 // GFLOP/s
	m := match("ours")
	m.Threads = 1024
	s, err := Compare(t.Context(), m, func(int) {})
	if err != nil || s.Limit > beyondAnyCore*float64(runtime.NumCPU()) {
		t.Errorf("the limit is %g, with the error %v", s.Limit, err)
	}
}

func TestPeersKeepTheirNamesAndColours(t *testing.T) {
	s := Standings{Precision: "float32", Threads: 2, CPU: "Some CPU", Limit: 2000, MeanRatio: 1.1}
	for _, best := range []string{"libdnnl", "libmkl_rt"} {
		r := Result{Shape: "1000x500x2000:NT", BestPeer: best, Ratio: 1.1, Share: 0.6}
		for _, name := range []string{"quern avx512", "quern avx2", "openblas", "libopenblas", "libmkl_rt", "libdnnl"} {
			r.Scores = append(r.Scores, Score{name, 1234.5, 0.12})
		}
		s.Results = append(s.Results, r)
	}
	table := s.Table()
	for line := range strings.SplitSeq(table, "\n") {
		if utf8.RuneCountInString(line) > 80 || strings.Contains(line, "libdnnl") {
			t.Errorf("the table has the line %q", line)
		}
	}
	if strings.Count(table, "1234.5±12%") != 12 || !strings.Contains(table, "libopenblas") {
		t.Errorf("the table has lost a speed, or tells two builds by one name:\n%s", table)
	}
	var svg strings.Builder
	if err := WriteChart(&svg, []Standings{s}); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{">oneDNN<", ">MKL<", "Some CPU", ">FMA limit 2000.0 GFLOP/s<", ">1234<", ">1.10×<"} {
		if !strings.Contains(svg.String(), want) {
			t.Errorf("the chart lacks %s", want)
		}
	}
	few, many := coloursOf([]string{"quern", "MKL"}), coloursOf([]string{"quern", "other", "BLIS", "MKL float32"})
	if few[1] != many[3] || len(slices.Compact(slices.Sorted(slices.Values(many)))) != 4 {
		t.Errorf("the colours are %v and %v", few, many)
	}
}

func TestFaultyContendersAreErrors(t *testing.T) {
	for part, want := range map[string]string{
		"wrong":    "wrong: wrong result for 30x20x100:TN",
		"crashing": "crashing stopped",
	} {
		_, err := Compare(t.Context(), match("ours", part), func(int) {})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestParseShapes(t *testing.T) {
	shapes, err := ParseShapes([]string{"standard", "random:7", "varied"})
	if err != nil || len(shapes) < 33 || shapes[2] != (Shape{784, 500, 20, true, false}) {
		t.Errorf("got %v and %v", shapes, err)
	}
	for _, bad := range []string{"", "0x1x1", "1x1x1:T", "random:x", "99999x99999x1"} {
		if _, err := ParseShapes([]string{bad}); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}
