package chart

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

type parsed struct {
	Title string   `xml:"title"`
	Texts []string `xml:"g>text"`
	Paths []struct {
		D     string `xml:"d,attr"`
		Style string `xml:"style,attr"`
	} `xml:"g>path"`
}

func drawn(t *testing.T, panels ...Panel) (p parsed) {
	t.Helper()
	var file bytes.Buffer
	if err := Write(&file, panels...); err != nil {
		t.Fatal(err)
	}
	if err := xml.Unmarshal(file.Bytes(), &p); err != nil {
		t.Fatalf("%v in %s", err, &file)
	}
	for _, stray := range []string{"NaN", "Inf", "font-family:"} {
		if strings.Contains(file.String(), stray) {
			t.Fatalf("%s in %s", stray, &file)
		}
	}
	return p
}

func TestBarsAreAsLongAsTheirValues(t *testing.T) {
	p := drawn(t, Bars{
		Unit:   "metres",
		Groups: []string{"a", "b", "c"},
		Series: []Series{{Colour: Blue, Y: []float64{12.34, math.NaN(), 49.36}}},
		Limit:  Mark{"the most", 60},
	})
	var lengths []float64
	for _, path := range p.Paths {
		var left, right, y float64
		if strings.Contains(path.Style, "fill:#0072B2") {
			_, _ = fmt.Sscanf(path.D, "M%g,%gL%g", &left, &y, &right) // a failure leaves no length
			lengths = append(lengths, right-left)
		}
	}
	if len(lengths) != 2 || !(math.Abs(lengths[1]/lengths[0]-4) < 0.01) {
		t.Errorf("the bars are %g long", lengths)
	}
	for _, want := range []string{"12.3", "49.4", "0", "60", "metres", "the most"} {
		if !slices.Contains(p.Texts, want) {
			t.Errorf("%q is not among %q", want, p.Texts)
		}
	}
}

func TestOddTextAndValuesGiveSoundPictures(t *testing.T) {
	const odd = "<b>&\x01\xff$\\x"
	for _, values := range [][]float64{{0}, {5}, {1e-30, 2e-30}, {1e30, 0}, {1e8, 1e8 + 1e-7}} {
		series := []Series{{Name: odd, X: values, Y: values}, {Name: strings.Repeat("long", 99), X: values, Y: values}}
		heading := Heading{odd, odd}
		p := drawn(t,
			Curves{Heading: heading, Series: series, Level: Mark{odd, 0}},
			Points{Heading: heading, Series: series},
			Bars{Heading: heading, Series: series, Groups: slices.Repeat([]string{odd}, len(values))},
		)
		if !strings.HasPrefix(p.Title, "<b>& \uFFFD$\\x; ") {
			t.Errorf("the title is %q", p.Title)
		}
	}
}

func ExampleWrite() {
	curves := Curves{Title: "Errors", Unit: "%"}
	curves.Add("test", Vermilion, 1, 9)
	curves.Add("test", Vermilion, 2, 5)
	var svg strings.Builder
	fmt.Println(Write(&svg, curves), strings.Contains(svg.String(), "<title>Errors</title>"))
	// Output: <nil> true
}
