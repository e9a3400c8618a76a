package mnist

import (
	"fmt"
	"slices"
	"testing"
)

func loadMore(t *testing.T, f Format, text string) *Set {
	set := must(Loader{}.LoadMore(t.Context(), files{"new.csv": text}.write(t), f))
	set.HoldOut()
	return set
}

func TestMoreImagesGetTheModelsUnitsAndPolarity(t *testing.T) {
	model := stored(must(loadText(t, Loader{}, plainCSV(sample(12)))))
	set := loadMore(t, model, inUnits(sample(12), -1.0/255, 1))
	if !isNear(inputsOf(set.Train), inputsOf(sample(12).Slice(0, 10)), 1e-6) {
		t.Errorf("dark ink from 0 to 1 became %v", inputsOf(set.Train))
	}
	again, _, err := loadFor(t, stored(set), inUnits(sample(12), -1.0/255, 1))
	if unseen, _ := stored(set).Unseen(again); err != nil || unseen.Len() != 2 {
		t.Errorf("%d rows count as unseen, with the error %v", unseen.Len(), err)
	}
}

func TestMoreRowsKeepTheModelsScaleAndClasses(t *testing.T) {
	model := stored(must(loadText(t, Loader{}, "a,b,label\n1,10.5,oak\n3,30.5,pine\n")))
	set := loadMore(t, model, "b,a,label\n20.5,3.5,Pine\n30.5,2,elm\n10.5,1,pine\n")
	if want := []float32{1.5, 0, 0, 1}; !isNear(inputsOf(set.Train), want, 1e-6) {
		t.Errorf("the inputs are %g, want %g", inputsOf(set.Train), want)
	}
	if !slices.Equal(set.Classes, []string{"oak", "pine", "elm"}) || !slices.Equal(set.Train.Labels, []int{1, 2}) {
		t.Errorf("the classes are %q, and the labels %d", set.Classes, set.Train.Labels)
	}
	meta := set.Format().Bounded().Meta()
	if meta["input_offset"] != "[2,20.5]" || meta["input_min"] != "[1,10.5]" || meta["input_max"] != "[3.5,30.5]" {
		t.Errorf("the metadata is %v", meta)
	}
	if other := loadMore(t, model, "a,b,label\n1,10.5,cat\n3,30.5,ant\n"); other.Classes[0] != "ant" {
		t.Errorf("with no class in common, they are %q", other.Classes)
	}
}

func TestAGrownFileHoldsOutNoRowThatWasLearnt(t *testing.T) {
	sortedRows := func(count int) string {
		text := "a,label\n"
		for row := range count {
			text += fmt.Sprintf("%d.5,%c\n", row, 'a'+row/30)
		}
		return text
	}
	first := must(loadText(t, Loader{}, sortedRows(60)))
	first.HoldOut()
	grown := loadMore(t, stored(first), sortedRows(66))
	isLearnt := func(value float32) bool { return slices.Contains(first.Train.Values, value) }
	if grown.Test.Len() != 11 || slices.ContainsFunc(grown.Test.Values, isLearnt) {
		t.Errorf("%g are held out, and %g were learnt", grown.Test.Values, first.Train.Values)
	}
	if same := loadMore(t, stored(first), sortedRows(60)); !slices.Equal(same.Train.Values, first.Train.Values) {
		t.Error("the same file is split in another way")
	}
}
