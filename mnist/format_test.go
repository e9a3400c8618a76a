package mnist

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// stored returns a set's format as a model's file gives it back.
func stored(set *Set) Format {
	return must(ParseFormat(set.Format().Meta(), set.Train.inputs(), len(set.Classes)))
}

func loadFor(t *testing.T, f Format, text string) (im Images, said string, err error) {
	var d diary
	set, err := Loader{Notify: d.add}.LoadFor(t.Context(), files{"new.csv": text}.write(t), f)
	if err != nil {
		return Images{}, d.text, err
	}
	return set.Test, d.text, nil
}

func inUnits(im Images, gain, shift float64) string {
	return csvRows(im, "%[1]d,%[2]s\n", func(p byte) string { return fmt.Sprint(float64(p)*gain + shift) })
}

func TestOneScaleComesFromTheTrainingPart(t *testing.T) {
	stray := strings.Replace(inUnits(sample(12), 1.0/255, 0), ",1,", ",40,", 1)
	dir := files{"train.csv": stray, "test.csv": inUnits(sample(3), 1.5/255, 0)}.write(t)
	set := must(Load(t.Context(), dir, nil))
	stronger := mapped(sample(3), func(p byte) float32 { return 1.5 * float32(p) / 255 })
	if !isLike(set.Train.Slice(1, 12), sample(12).Slice(1, 12)) || !isNear(inputsOf(set.Test), stronger, 1e-6) {
		t.Errorf("got %+v", set)
	}
	upToThree := func(p byte) string { return whole(p / 85) }
	small := must(loadText(t, Loader{}, csvRows(sample(6), "%[1]d,%[2]s\n", upToThree)))
	thirds := mapped(sample(6), func(p byte) float32 { return float32(p/85) / 3 })
	if small.Train.Values != nil || !isNear(inputsOf(small.Train), thirds, 1e-6) {
		t.Errorf("values from 0 to 3 became %+v", small.Train)
	}
	dark := must(loadText(t, Loader{}, inUnits(sample(6), -1.0/255, 1)))
	if !slices.Equal(dark.Train.Image(4), sample(6).Image(4)) {
		t.Errorf("dark ink from 0 to 1 gives the image %d", dark.Train.Image(4))
	}
}

func TestImagesAreBroughtToTheModelsUnitsAndPolarity(t *testing.T) {
	forms := map[string][2]float64{
		"bytes":     {1, 0},
		"unit":      {1.0 / 255, 0},
		"signed":    {2.0 / 255, -1},
		"dark":      {-1, 255},
		"dark unit": {-1.0 / 255, 1},
	}
	for trained, form := range forms {
		format := stored(must(loadText(t, Loader{}, inUnits(sample(6), form[0], form[1]))))
		for given, form := range forms {
			im, said, err := loadFor(t, format, inUnits(sample(3), form[0], form[1]))
			if err != nil || !isLike(im, sample(3)) || (said == "") != (given == trained) {
				t.Errorf("%s for a model of %s: got %+v and %v after %q", given, trained, im, err, said)
			}
		}
	}
	format := stored(must(loadText(t, Loader{}, plainCSV(sample(6)))))
	_, _, err := loadFor(t, format, inUnits(sample(3), 16.0/255, 0))
	wantError(t, err, "0 to 16", "0 to 255")
	_, _, err = loadFor(t, format, inUnits(sample(3), 16, 0))
	wantError(t, err, "0 to 4080", "0 to 255")
}

func TestAModelWithoutMetadataGetsWhatLoadGives(t *testing.T) {
	text := flowers(60).text("length,width,mass,label", "%[1]g,%[2]g,%[3]g,%[5]d")
	im, said, err := loadFor(t, must(ParseFormat(nil, 3, 3)), text)
	want := inputsOf(must(loadText(t, Loader{}, text)).Train)
	if err != nil || !slices.Equal(inputsOf(im), want) || !strings.Contains(said, "no record") {
		t.Errorf("got %+v and %v after %q", im, err, said)
	}
}

func TestAStrayValueDoesNotChangeTheUnits(t *testing.T) {
	stray := strings.Replace(inUnits(sample(12), 1.0/255, 0), ",1,", ",1.01,", 1)
	version1 := must(ParseFormat(map[string]string{"handwriting": "true"}, 64, 3))
	for _, format := range []Format{version1, stored(must(loadText(t, Loader{}, plainCSV(sample(6)))))} {
		if im, _, err := loadFor(t, format, stray); err != nil || !isLike(im.Slice(1, 12), sample(12).Slice(1, 12)) {
			t.Errorf("got %+v and %v", im, err)
		}
	}
}

func TestASingleRowIsReadByTheModelsLayout(t *testing.T) {
	format := stored(must(Load(t.Context(), idxSet(same, same).write(t), nil)))
	one := sample(3).Slice(2, 3)
	for _, row := range []string{"%[1]d,%[2]s\n", "%[2]s,%[1]d\n", "%[2]s\n"} {
		im, _, err := loadFor(t, format, csvRows(one, row, whole))
		if err != nil || !slices.Equal(im.Pixels, one.Pixels) || (im.Labels == nil) != (row == "%[2]s\n") {
			t.Errorf("%q: got %+v and %v", row, im, err)
		}
	}
}

func TestColumnsAreMatchedByName(t *testing.T) {
	format := stored(must(loadText(t, Loader{}, flowers(60).text(flowerHeading, flowerRow))))
	g := flowers(12)
	for heading, row := range map[string]string{
		"MASS,species,Width, length":      "%[3]g,%[4]s,%[2]g,%[1]g",
		"width,kind,length,mass":          "%[2]g,%[4]s,%[1]g,%[3]g",
		"note,mass,length,width,species":  "dry,%[3]g,%[1]g,%[2]g,%[4]s",
		"":                                flowerRow,
		"index,length,width,mass,species": "%[6]d," + flowerRow,
	} {
		im, _, err := loadFor(t, format, g.text(heading, row))
		if err != nil || !slices.Equal(im.Values, g.values()) || !slices.Equal(im.Labels, g.kinds()) {
			t.Errorf("%s: got %+v and %v", heading, im, err)
		}
	}
	_, _, err := loadFor(t, format, g.text("length,breadth,mass,species", flowerRow))
	wantError(t, err, `no column "width"`, "breadth")

	two := files{
		"train.csv": flowers(60).text(flowerHeading, flowerRow),
		"test.csv":  g.text("species,mass,width,length", "%[4]s,%[3]g,%[2]g,%[1]g"),
	}
	if set := must(Load(t.Context(), two.write(t), nil)); !slices.Equal(set.Test.Values, g.values()) {
		t.Errorf("a test part in another order became %+v", set.Test)
	}
}

func TestColumnsInOtherUnitsAreNamed(t *testing.T) {
	format := stored(must(loadText(t, Loader{}, flowers(60).text(flowerHeading, flowerRow))))
	g := flowers(12)
	for i := range g {
		g[i].mass /= 1000
	}
	_, said, err := loadFor(t, format, g.text(flowerHeading, flowerRow))
	if err != nil || !strings.Contains(said, `"mass" runs from`) {
		t.Errorf("one column in other units drew %q and %v", said, err)
	}
	for i := range g {
		g[i].length *= 10
	}
	_, _, err = loadFor(t, format, g.text(flowerHeading, flowerRow))
	wantError(t, err, `"length" runs from`, "the model's from", "2 of the 3")
}

func TestOnlyUnseenRowsAreScored(t *testing.T) {
	g := flowers(60)
	set := must(loadText(t, Loader{}, g.text(flowerHeading, flowerRow)))
	set.HoldOut()
	format := stored(set)
	unseen := func(g garden) (values []float32, remark string) {
		text := g.text("mass,length,width,species", "%[3]g,%[1]g,%[2]g,%[4]s")
		im, _, err := loadFor(t, format, strings.ReplaceAll(text, ",", ";"))
		im, remark = format.Unseen(must(im, err))
		return slices.Sorted(slices.Values(im.Values)), remark
	}
	heldOut := slices.Sorted(slices.Values(set.Test.Values))
	if got, remark := unseen(g); !slices.Equal(got, heldOut) || !strings.Contains(remark, "10 of 60") {
		t.Errorf("the same rows gave %g and %q", got, remark)
	}
	if _, remark := unseen(slices.Concat(g, flowers(6))); !strings.Contains(remark, "16 of 66") {
		t.Errorf("added rows drew %q", remark)
	}
	if _, remark := unseen(slices.Concat(g[30:], g[:30])); !strings.Contains(remark, "another order") {
		t.Errorf("moved rows drew %q", remark)
	}
	if got, remark := unseen(flowers(61)); len(got) != 3*61 || remark != "" {
		t.Errorf("other rows gave %d values and %q", len(got), remark)
	}
}

func TestSplitMixesSortedData(t *testing.T) {
	im := sample(60)
	rest, aside := im.Split()
	if !reflect.DeepEqual(rest, im.Slice(0, 50)) || !reflect.DeepEqual(aside, im.Slice(50, 60)) {
		t.Error("mixed data was not split in its order")
	}
	for i := range im.Labels {
		im.Labels[i] = i / 20
		im.Image(i)[0] = byte(i)
	}
	rest, aside = im.Split()
	for i, want := range mixedOrder(60) {
		got := rest
		if i >= 50 {
			got = aside
			i -= 50
		}
		if int(got.Image(i)[0]) != want || got.Labels[i] != want/20 || im.Image(want)[0] != byte(want) {
			t.Fatal("an image lost its place or its label")
		}
	}
	if classes := slices.Compact(slices.Sorted(slices.Values(aside.Labels))); len(classes) != 3 {
		t.Errorf("sorted data set only the classes %v aside", classes)
	}
}

func TestMetadataMustFitTheWeights(t *testing.T) {
	for key, value := range map[string]string{
		"image_width":  "3",
		"labels":       `["a"]`,
		"label_names":  `["a"]`,
		"columns":      `["a"]`,
		"input_span":   "[0]",
		"input_offset": "[1,2]",
		"input_min":    "[]",
		"input_clip":   "yes",
		"framing":      `{"size":9}`,
		"trained_on":   `{"rows":3,"held_out":[[2,9]]}`,
	} {
		meta := must(loadText(t, Loader{}, plainCSV(sample(6)))).Format().Meta()
		meta[key] = value
		if _, err := ParseFormat(meta, 64, 3); err == nil {
			t.Errorf("%s was taken for %s", value, key)
		}
	}
}
