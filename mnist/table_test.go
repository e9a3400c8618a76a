package mnist

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// A flower has three measurements, in very different units, and a kind.
type flower struct {
	length, width, mass float64
	kind                int
}

type garden []flower

// flowers come sorted by kind, as tables often do.
func flowers(count int) (g garden) {
	rng := rand.New(rand.NewPCG(1, uint64(count)))
	for i := range count {
		kind := 3 * i / count
		measure := func(mean, deviation float64) float64 {
			return float64(float32(mean + deviation*(float64(kind)+rng.NormFloat64())))
		}
		g = append(g, flower{measure(5.8, 0.4), measure(0.003, 0.0001), measure(40_000, 900), kind})
	}
	return g
}

// text lays each flower out by a format whose arguments are its measurements, its kind's name and number, and its row.
func (g garden) text(heading, format string) string {
	text := heading + "\n"
	for i, f := range g {
		name := []string{"daisy", "iris", "rose"}[f.kind]
		text += fmt.Sprintf(format+"\n", f.length, f.width, f.mass, name, f.kind, i)
	}
	return text
}

func (g garden) values() (values []float32) {
	for _, f := range g {
		values = append(values, float32(f.length), float32(f.width), float32(f.mass))
	}
	return values
}

func (g garden) kinds() (kinds []int) {
	for _, f := range g {
		kinds = append(kinds, f.kind)
	}
	return kinds
}

const (
	flowerHeading = "length,width,mass,species"
	flowerRow     = "%[1]g,%[2]g,%[3]g,%[4]s"
)

func TestTablesKeepTheirValuesAndFindTheirLabels(t *testing.T) {
	g := flowers(60)
	for _, c := range []struct{ heading, row, flag, found string }{
		{flowerHeading, flowerRow, "", "species"},
		{"", flowerRow, "", "last"},
		{"", "%[5]d,%[1]g,%[2]g,%[3]g", "", "first"},
		{"", "%[6]d,%[1]g,%[2]g,%[3]g,%[5]d", "", "last"},
		{"", "plant-%[6]d,%[4]s,%[1]g,%[2]g,%[3]g", "", "first"},
		{"0,1,2,3", "%[1]g,%[2]g,%[3]g,%[5]d", "", "last"},
		{"0,1,2,0", flowerRow, "", "last"},
		{"x,y,z,kind", "%[1]g,%[2]g,%[3]g,%[5]d", "", "kind"},
		{"Id,Diagnosis,a,b,c,", "%[6]d,%[4]s,%[1]g,%[2]g,%[3]g", "", "Diagnosis"},
		{"a,Target,b,c", "%[1]g,%[5]d,%[2]g,%[3]g", "", "Target"},
		{"a,Kind,b,c", "%[1]g,%[4]s,%[2]g,%[3]g", "kind", "Kind"},
		{"Flowers\n\n" + flowerHeading + "\ncm,cm,g,name", flowerRow, "", ""},
	} {
		set, err := loadText(t, Loader{Label: c.flag}, g.text(c.heading, c.row))
		if err != nil || !set.Table ||
			!slices.Equal(set.Train.Values, g.values()) ||
			!slices.Equal(set.Train.Labels, g.kinds()) ||
			c.found != "" && set.labelColumn != c.found {
			t.Errorf("%q: got %+v and %v", c, set, err)
		}
	}
}

// grid returns a table of random whole numbers. Column i is from 0 to tops[i].
func grid(rows int, tops ...int) string {
	rng := rand.New(rand.NewPCG(3, 4))
	var text string
	for range rows {
		var cells []string
		for _, top := range tops {
			cells = append(cells, fmt.Sprint(rng.IntN(top+1)))
		}
		text += strings.Join(cells, ",") + "\n"
	}
	return text
}

func TestTheLabelIsAtTheOnlyEndThatCanBe(t *testing.T) {
	same := func(top, count int) []int { return slices.Repeat([]int{top}, count) }
	for _, c := range []struct {
		tops       []int
		flag, want string
	}{
		{append(same(39, 16), 2), "", "last"},
		{append([]int{2}, same(39, 16)...), "", "first"},
		{append([]int{1}, same(3, 16)...), "", "first"},
		{append(append([]int{0}, same(255, 63)...), 9), "", "last"},
		{[]int{150, 9, 9, 9, 9, 9, 9, 9, 1}, "", "last"},
		{same(255, 64), "", ""},
		{same(255, 16), "", ""},
		{[]int{1, 50, 50, 50, 2}, "", "ask"},
		{same(1, 17), "", "ask"},
		{[]int{1, 50, 50, 50, 2}, "first", "first"},
		{[]int{1, 50, 50, 50, 2}, "last", "last"},
		{[]int{1, 50, 50, 50, 2}, "none", ""},
		{[]int{1, 50, 50, 50, 2}, "kind", "ask"},
	} {
		set, err := loadText(t, Loader{Label: c.flag}, grid(300, c.tops...))
		if c.want == "ask" {
			wantError(t, err, "--label")
		} else if err != nil || set.labelColumn != c.want || (set.Train.Labels == nil) != (c.want == "") {
			t.Errorf("%v: got %+v and %v", c, set, err)
		}
	}
}

func TestShuffledRowNumbersAreNoInput(t *testing.T) {
	lines := slices.Collect(strings.Lines(flowers(60).text("", "%[6]d,"+flowerRow)))
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	if set := must(loadText(t, Loader{}, strings.Join(lines[:45], ""))); set.Train.Width != 3 {
		t.Errorf("got %v", set.Format())
	}
}

func TestOneHotColumnsAreNotTwoClasses(t *testing.T) {
	var text string
	for i, f := range flowers(60) {
		oneHot := []string{"1,0,0", "0,1,0", "0,0,1", "0,0,0"}[max(f.kind, i/59*3)]
		text += fmt.Sprintf("%g,%g,%s\n", f.length, f.mass, oneHot)
	}
	_, err := loadText(t, Loader{}, text)
	wantError(t, err, "one-hot")
}

func TestLabelsAndSizesComeFromTheData(t *testing.T) {
	for contents, want := range map[string]string{
		"label,a,b\n10,5,6\n2,1,2\n":                   "2×1 [5 6 1 2] [1 0] [2 10]",
		"a,b,label\n1,2,dog\n4,5,cat\n3,3,Dog":         "2×1 [1 2 4 5 3 3] [1 0 1] [cat dog]",
		"a,b,label\n1,2,a\n4,5,A\n":                    "2×1 [1 2 4 5] [1 0] [A a]",
		"a,b,label\n1,2,caf\u00e9\n4,5,cafe\u0301\n":   "2×1 [1 2 4 5] [0 0] [caf\u00e9]",
		"label,1x1,1x2,1x3,2x1,2x2,2x3\n7,1,2,3,4,5,6": "3×2 [1 2 3 4 5 6] [0] [7]",
		"pixel10,pixel9,label\n5,6,1":                  "2×1 [6 5] [0] [1]",
		"pixel0,pixel1,pixel2,pixel3\n1,2,3,4\n":       "2×2 [1 2 3 4] [] []",
	} {
		set := must(loadText(t, Loader{}, contents))
		im := set.Train
		if got := fmt.Sprintf("%d×%d %v %v %v", im.Width, im.Height, im.Pixels, im.Labels, set.Classes); got != want {
			t.Errorf("%q: got %s", contents, got)
		}
	}
	g := flowers(60)
	kaggle := files{
		"train.csv": g.text("id,"+flowerHeading, "%[6]d,"+flowerRow),
		"test.csv":  g.text("id,length,width,mass", "%[6]d,%[1]g,%[2]g,%[3]g"),
	}
	if set := must(Load(t.Context(), kaggle.write(t), nil)); set.Train.Len() != 60 || set.Test.Len() != 0 {
		t.Errorf("an unlabelled test file gave %d test examples", set.Test.Len())
	}
	var said diary
	must(loadText(t, Loader{Notify: said.add}, strings.Replace(g.text("", flowerRow), "rose", "rsoe", 1)))
	if !strings.Contains(said.text, `"rsoe"`) {
		t.Errorf("a misspelt label drew %q", said.text)
	}
}

func TestColumnsAreStandardisedByTheTrainingRows(t *testing.T) {
	set := must(loadText(t, Loader{}, flowers(60).text(flowerHeading, flowerRow)))
	set.HoldOut()
	inputs := inputsOf(set.Train)
	for column := range 3 {
		var mean, square float64
		for row := range 50 {
			x := float64(inputs[3*row+column])
			mean += x / 50
			square += x * x / 50
		}
		if math.Abs(mean) > 1e-4 || math.Abs(square-1) > 1e-4 {
			t.Errorf("column %d has the mean %g and the variance %g", column, mean, square)
		}
	}
	set.Test.Values[0] = 100
	set.Use(set.Format().Bounded())
	train, test := inputsOf(set.Train), inputsOf(set.Test)
	if slices.Min(train) != 0 || slices.Max(train) != 1 || test[0] != 1 {
		t.Errorf("for an RBM, the rows are %g and %g", train, test)
	}
}

func TestASquareNumberOfColumnsNeedNotBeAnImage(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for name, c := range map[string]struct {
		value   func(row, column int) float64
		isTable bool
	}{
		"unlike columns": {func(_, column int) float64 {
			return rng.NormFloat64() * math.Pow(10, float64(column%5))
		}, true},
		"smooth": {func(row, column int) float64 {
			return 9 * math.Sin(float64(row+column%10)/2) * math.Cos(float64(row*row+column/10)/2)
		}, false},
		"standardised by pixel": {func(row, column int) float64 {
			if row%200 == column {
				return 14.1
			}
			return -0.07
		}, true},
	} {
		values := make([]float64, 200*100)
		for at := range values {
			values[at] = c.value(at/100, at%100)
		}
		shape := "200, 100"
		if strings.HasSuffix(name, "pixel") {
			shape = "200, 10, 10"
		}
		set := must(Load(t.Context(), files{"x.npy": npyFile("<f8", shape, littleEndian(values))}.write(t), nil))
		if set.Table != c.isTable || (set.Train.Height == 1) != c.isTable {
			t.Errorf("%s: got %v", name, set.Format())
		}
	}
}
