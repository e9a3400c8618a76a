package mnist

import (
	"encoding/binary"
	"fmt"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func keras(im Images, part string) files {
	return files{
		"x_" + part + ".npy": npyFile("|u1", fmt.Sprint(im.Len(), ", 4, 4"), im.Pixels),
		"y_" + part + ".npy": npyFile(">i8", fmt.Sprint(im.Len(), ","), labelBytes(im, 1, 8)),
	}
}

func TestFoldersGiveTheSameData(t *testing.T) {
	train, test := sample(6), sample(3)
	turned := func(im Images) string {
		p := part{Images: Images{Width: 4, Height: 4}}
		for at := range im.Pixels {
			p.Pixels = append(p.Pixels, im.Pixels[at/16*16+at%4*4+at%16/4])
		}
		return idxImages(p.Images)
	}
	dotted := func(name string) string { return strings.Replace(name, "-idx", ".idx", 1) }
	for name, f := range map[string]files{
		"plain":                    idxSet(same, same),
		"gzipped":                  idxSet(func(s string) string { return s + ".gz" }, gzipped),
		"unzipped by a browser":    idxSet(func(s string) string { return s + ".gz" }, same),
		"7-Zip's names":            idxSet(dotted, same),
		"upper case":               idxSet(strings.ToUpper, same),
		"torchvision, both copies": idxSet(func(s string) string { return "MNIST/raw/" + s }, same).with(idxSet(func(s string) string { return "MNIST/raw/" + s + ".gz" }, gzipped)),
		"Kaggle's folders":         idxSet(func(s string) string { return s + "/" + s }, same).with(idxSet(dotted, same)).with(files{"._t10k-images-idx3-ubyte": "junk"}),
		"EMNIST": {"emnist-digits-train-images-idx3-ubyte": turned(train), "emnist-digits-train-labels-idx1-ubyte": idxLabels(train),
			"emnist-digits-test-images-idx3-ubyte": turned(test), "emnist-digits-test-labels-idx1-ubyte": idxLabels(test), "emnist-digits-mapping.txt": ""},
		"QMNIST": {"qmnist-train-images-idx3-ubyte": idxImages(train), "qmnist-train-labels-idx2-int": idx(0x0c, labelBytes(train, 8, 4), 6, 8),
			"qmnist-test-images-idx3-ubyte": idxImages(test), "qmnist-test-labels-idx2-int": idx(0x0c, labelBytes(test, 8, 4), 3, 8)},
		"Keras": {"mnist.npz": zipped(keras(train, "train").with(keras(test, "test")))},
		"CSV":   {"mnist_train.csv": plainCSV(train), "mnist_test.csv.gz": gzipped(plainCSV(test)), "sample_submission.csv": "ImageId,Label\n"},
	} {
		set, err := Load(t.Context(), f.write(t), nil)
		if err != nil || !reflect.DeepEqual(set.Train, train) || !reflect.DeepEqual(set.Test, test) || !slices.Equal(set.Classes, []string{"0", "1", "2"}) {
			t.Errorf("%s: got %+v and %v", name, set, err)
		}
	}
}

func singleFiles() files {
	im := sample(6)
	floats, oneHot := make([]float32, len(im.Pixels)), make([]byte, 3*im.Len())
	for i, pixel := range im.Pixels {
		floats[i], oneHot[i/16*3+im.Labels[i/16]] = float32(pixel)/255, 1
	}
	headed := "label," + pixelHeadings + "\n" + plainCSV(im)
	return files{
		"bare":             plainCSV(im),
		"headed":           headed,
		"rows and columns": "label," + headings(func(i int) string { return fmt.Sprint(i/4+1, "x", i%4+1) }) + "\n" + plainCSV(im),
		"class last":       pixelHeadings + ",Class\n" + csvRows(im, "%[2]s,%[1]d\n", whole),
		"pandas":           "," + headings(strconv.Itoa) + ",label\n" + csvRows(im, "%[3]d,%[2]s,%[1]d.0\n", whole),
		"numbered columns": headings(strconv.Itoa) + ",16\n" + plainCSV(im),
		"spreadsheet":      "\ufeffMy digits;;\r\n\r\n" + strings.NewReplacer(",", ";", "\n", ";\r\n;;\r\n").Replace(headed),
		"UTF-16 and tabs":  must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(headed, ",", "\t"))),
		"old Mac":          strings.ReplaceAll(headed, "\n", "\r"),
		"scaled":           csvRows(im, "%[1]d,%[2]s\n", fraction),
		"decimal commas":   strings.NewReplacer(",", ";", ".", ",").Replace(csvRows(im, "%[1]d,%[2]s\n", fraction)),
		"quoted":           csvRows(im, "\"%[1]d\",%[2]s\n", func(p byte) string { return `" ` + whole(p) + `"` }),
		"floats and one-hot": zipped(files{"X.npy": npyFile("<f4", "6, 16", must(binary.Append(nil, binary.LittleEndian, floats))),
			"y.npy": npyFile("|b1", "6, 3", oneHot)}),
	}
}

func TestSingleFilesGiveTheSameData(t *testing.T) {
	f := singleFiles()
	dir := f.write(t)
	for name := range f {
		if set, err := Load(t.Context(), filepath.Join(dir, name), nil); err != nil || !reflect.DeepEqual(set.Train, sample(6)) || set.Test.Len() > 0 {
			t.Errorf("%s: got %+v and %v", name, set, err)
		}
	}
}

func TestLabelsAndSizesComeFromTheData(t *testing.T) {
	unlabelled := csvRows(sample(2), "%[2]s\n", whole)
	for contents, want := range map[string]Set{
		"10,5,6,7,8\n2,1,2,3,4\n":                      {Train: Images{2, 2, []byte{5, 6, 7, 8, 1, 2, 3, 4}, []int{1, 0}}, Classes: []string{"2", "10"}},
		"a,b,c,label\n1,2,3,dog\n4,5,6,cat\n":          {Train: Images{3, 1, []byte{1, 2, 3, 4, 5, 6}, []int{1, 0}}, Classes: []string{"cat", "dog"}},
		"label,1x1,1x2,1x3,2x1,2x2,2x3\n7,1,2,3,4,5,6": {Train: Images{3, 2, []byte{1, 2, 3, 4, 5, 6}, []int{0}}, Classes: []string{"7"}},
		pixelHeadings + "\n" + unlabelled:              {Train: Images{4, 4, sample(2).Pixels, nil}},
		"pixel10,pixel9,label\n5,6,1":                  {Train: Images{2, 1, []byte{6, 5}, []int{0}}, Classes: []string{"1"}},
		unlabelled:                                     {Train: Images{4, 4, sample(2).Pixels, nil}},
	} {
		set, err := Load(t.Context(), files{"data.csv": contents}.write(t), nil)
		if err != nil || !reflect.DeepEqual(set.Train, want.Train) || !slices.Equal(set.Classes, want.Classes) {
			t.Errorf("%q: got %+v and %v", contents, set, err)
		}
	}
	kaggle := must(Load(t.Context(), files{"train.csv": plainCSV(sample(6)), "test.csv": unlabelled}.write(t), nil))
	if kaggle.Train.Len() != 6 || kaggle.Test.Len() != 0 {
		t.Errorf("an unlabelled test file gave %d test images", kaggle.Test.Len())
	}
}

func TestBadDataIsNamedAndCheap(t *testing.T) {
	images, good := fileNames[0], idxImages(sample(6))
	replacing := func(contents string) files { return idxSet(same, same).with(files{images: contents}) }
	bomb, rows := strings.Repeat("\x00", 40<<20), plainCSV(sample(6))
	for _, c := range []struct {
		files
		want []string
	}{
		{replacing("\n<!DOCTYPE html><h1>403</h1>"), []string{images, "HTML"}},
		{replacing(gzipped(good)[:60]), []string{images, "truncated"}},
		{replacing(good[:50]), []string{images, "truncated"}},
		{replacing(""), []string{images, "empty"}},
		{replacing("version https://git-lfs.github.com/spec/v1\n"), []string{images, "Git LFS"}},
		{replacing(idxImages(sample(5))), []string{images, fileNames[1], "6 labels for 5 images"}},
		{replacing(idx(8, nil, 4_000_000_000, 28, 28)), []string{images, "4000000000 images"}},
		{replacing(gzipped(good + bomb)), []string{images, "longer than its header"}},
		{files{"a.csv.gz": gzipped(strings.Repeat("\n", 40<<20))}, []string{"a.csv.gz", "bomb"}},
		{files{"a.npz": zipped(files{"x.npy": npyFile("|u1", "600000, 8, 8", []byte(bomb))})}, []string{"a.npz", "bomb"}},
		{files{"a.npz": zipped(files{"x.npy": npyFile("|O", "1, 4", nil)})}, []string{"a.npz", "not plain numbers"}},
		{files{"a.npz": zipped(files{"x.npy": "\x93NUMPY\x01\x00\x02\x00{}"})}, []string{"a.npz", "damaged"}},
		{files{"mnist.pkl.gz": gzipped("\x80\x02cnumpy")}, []string{"mnist.pkl.gz", "pickle"}},
		{files{images: good}, []string{images, "labels file that goes with it is missing"}},
		{idxSet(func(s string) string { return "MNIST/" + s }, same).with(idxSet(func(s string) string { return "KMNIST/" + s }, same)), []string{"2 data sets", "KMNIST"}},
		{idxSet(same, same).with(files{images + ".gz": good[:len(good)-1] + "x"}), []string{"two different data sets"}},
		{files{"notes.txt": ""}, []string{"no IDX, npz or CSV"}},
		{files{"a.csv": rows + "\n1,2,x" + strings.Repeat(",0", 14)}, []string{"a.csv", `line 8, column 3: "x"`}},
		{files{"a.csv": "1,2,x" + strings.Repeat(",0", 14) + "\n" + rows}, []string{"line 1, column 3"}},
		{files{"a.csv": rows + "1,256" + strings.Repeat(",0", 15)}, []string{"line 7, column 2", "outside 0 to 255"}},
		{files{"a.csv": rows + "O" + strings.Repeat(",0", 16)}, []string{"line 7, column 1", "all numbers or all words"}},
		{files{"a.csv": "\xe4,1,2,3,4\n\xf6,5,6,7,8\n"}, []string{"line 1, column 1", "not UTF-8"}},
		{files{"a.csv": rows + "1,2,3"}, []string{"line 7 has 3 columns, not 17"}},
	} {
		dir := c.write(t)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Load(t.Context(), dir, nil)
		runtime.ReadMemStats(&after)
		if wantError(t, err, c.want...); after.TotalAlloc-before.TotalAlloc > 32<<20 {
			t.Errorf("%v took %d bytes", err, after.TotalAlloc-before.TotalAlloc)
		}
	}
}

func TestSplitMixesSortedData(t *testing.T) {
	im := sample(60)
	if rest, aside := im.Split(); !reflect.DeepEqual(rest, im.Slice(0, 50)) || !reflect.DeepEqual(aside, im.Slice(50, 60)) {
		t.Error("mixed data was not split in its order")
	}
	for i := range im.Labels {
		im.Labels[i], im.Image(i)[0] = i/20, byte(i/20)
	}
	_, aside := im.Split()
	for i, label := range aside.Labels {
		if int(aside.Image(i)[0]) != label {
			t.Fatal("an image lost its label")
		}
	}
	if classes := slices.Compact(slices.Sorted(slices.Values(aside.Labels))); len(classes) != 3 {
		t.Errorf("sorted data set only the classes %v aside", classes)
	}
}

func FuzzLoad(f *testing.F) {
	for _, contents := range singleFiles() {
		f.Add(contents, "")
	}
	f.Add(idxImages(sample(2)), idxLabels(sample(2)))
	f.Add(gzipped(idxImages(sample(2))), idx(0x0c, labelBytes(sample(2), 8, 4), 2, 8))
	f.Add(npyFile("|u1", "2, 4, 4", sample(2).Pixels), npyFile("<f4", "2,", make([]byte, 8)))
	f.Fuzz(func(t *testing.T, images, labels string) {
		given := files{"data.csv": images}
		if strings.HasPrefix(images, "\x93") {
			given = files{"data.npz": zipped(files{"x.npy": images, "y.npy": labels})}
		} else if labels != "" {
			given = files{fileNames[0]: images, fileNames[1]: labels}
		}
		set, err := Load(t.Context(), given.write(t), nil)
		if err != nil {
			return
		}
		im := set.Train
		if im.Len() < 1 || im.Len()*im.Width*im.Height != len(im.Pixels) || im.Labels != nil && (len(im.Labels) != im.Len() || slices.Max(im.Labels) >= len(set.Classes)) {
			t.Errorf("inconsistent: %+v", set)
		}
	})
}
