package mnist

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func npyImages(im Images) string { return npyFile("|u1", fmt.Sprint(im.Len(), ", 8, 8"), im.Pixels) }

func npyLabels(im Images) string {
	return npyFile(">i8", fmt.Sprint(im.Len(), ","), labelBytes(im, 1, 8))
}

func keras(im Images, part string) files {
	return files{"x_" + part + ".npy": npyImages(im), "y_" + part + ".npy": npyLabels(im)}
}

func turned(im Images) string {
	pixels := make([]byte, len(im.Pixels))
	for at := range pixels {
		pixels[at] = im.Pixels[at/64*64+at%8*8+at%64/8]
	}
	return idx(8, pixels, uint32(im.Len()), 8, 8)
}

func emnist(name string, train, test Images) files {
	return files{
		name + "-train-images-idx3-ubyte": turned(train),
		name + "-train-labels-idx1-ubyte": idxLabels(train),
		name + "-test-images-idx3-ubyte":  turned(test),
		name + "-test-labels-idx1-ubyte":  idxLabels(test),
		name + "-mapping.txt":             "0 48\n1 49\n2 50\n",
	}
}

func TestFoldersGiveTheSameData(t *testing.T) {
	train, test := sample(6), sample(3)
	dotted := func(name string) string { return strings.Replace(name, "-idx", ".idx", 1) }
	prefixed := func(prefix, suffix string) func(string) string {
		return func(name string) string { return prefix + name + suffix }
	}
	alone := func(array string) string { return zipped(files{"arr_0.npy": array}) }
	unlabelled := func(im Images) string { return csvRows(im, "%[2]s\n", whole) }
	spaced := func(im Images) string { return strings.ReplaceAll(csvRows(im, "%[1]d.0000,%[2]s \n", whole), ",", " ") }
	for name, f := range map[string]files{
		"plain":                 idxSet(same, same),
		"gzipped":               idxSet(prefixed("", ".gz"), gzipped),
		"unzipped by a browser": idxSet(prefixed("", ".gz"), same),
		"7-Zip's names":         idxSet(dotted, same),
		"upper case":            idxSet(strings.ToUpper, same),
		"torchvision, both copies": idxSet(prefixed("MNIST/raw/", ""), same).
			with(idxSet(prefixed("MNIST/raw/", ".gz"), gzipped)),
		"Kaggle's folders": idxSet(func(s string) string { return s + "/" + s }, same).
			with(idxSet(dotted, same)).with(files{"._t10k-images-idx3-ubyte": "junk"}),
		"EMNIST": emnist("emnist-digits", train, test),
		"QMNIST": {
			"qmnist-train-images-idx3-ubyte": idxImages(train),
			"qmnist-train-labels-idx2-int":   idx(0x0c, labelBytes(train, 8, 4), 6, 8),
			"qmnist-test-images-idx3-ubyte":  idxImages(test),
			"qmnist-test-labels-idx2-int":    idx(0x0c, labelBytes(test, 8, 4), 3, 8),
			"qmnist-train-labels.tsv.gz":     gzipped("0\t4\t326\n"),
			"qmnist-test-labels.tsv.gz":      gzipped("0\t4\t326\n"),
		},
		"Keras": {"mnist.npz": zipped(keras(train, "train").with(keras(test, "test")))},
		"MedMNIST": {"a.npz": zipped(files{
			"train_images.npy": npyImages(train),
			"train_labels.npy": npyLabels(train),
			"val_images.npy":   npyImages(train),
			"test_images.npy":  npyImages(test),
			"test_labels.npy":  npyLabels(test),
		})},
		"npy pairs": keras(train, "train").with(keras(test, "test")).with(keras(train, "val")),
		"joined names": {
			"trainX.npy": npyImages(train),
			"trainY.npy": npyLabels(train),
			"testX.npy":  npyImages(test),
			"testY.npy":  npyLabels(test),
		},
		"parts as folders": {
			"train/images.npy": npyImages(train),
			"train/labels.npy": npyLabels(train),
			"test/images.npy":  npyImages(test),
			"test/labels.npy":  npyLabels(test),
		},
		"four npz files": {
			"k-train-imgs.npz":   alone(npyImages(train)),
			"k-train-labels.npz": alone(npyLabels(train)),
			"k-test-imgs.npz":    alone(npyImages(test)),
			"k-test-labels.npz":  alone(npyLabels(test)),
		},
		"CSV": {
			"mnist_train.csv":       plainCSV(train),
			"mnist_test.csv.gz":     gzipped(plainCSV(test)),
			"sample_submission.csv": "ImageId,Label\n",
			"train.py":              "import numpy as np\n",
		},
		"unequal names": {"contest_train_6.csv": plainCSV(train), "contest_test_3.csv": plainCSV(test)},
		"UCI": {
			"optdigits.tra":   plainCSV(train),
			"optdigits.tes":   plainCSV(test),
			"optdigits.names": "Optical digits, 1998",
		},
		"USPS": {"zip.train.gz": gzipped(spaced(train)), "zip.test": spaced(test)},
		"labels apart": {
			"X_train.txt": unlabelled(train),
			"y_train.txt": "0\n1\n2\n0\n1\n2\n",
			"X_test.txt":  unlabelled(test),
			"y_test.txt":  "y\n0\n1\n2\n",
		},
	} {
		set, err := Load(t.Context(), f.write(t), nil)
		if err != nil || !reflect.DeepEqual(set.Train, train) || !reflect.DeepEqual(set.Test, test) ||
			!slices.Equal(set.Classes, []string{"0", "1", "2"}) {
			t.Errorf("%s: got %+v and %v", name, set, err)
		}
	}
}

func TestSeveralSetsAreChosenByWhatTheErrorPrints(t *testing.T) {
	digits := emnist("emnist-digits", sample(6), sample(3))
	letters := emnist("emnist-letters", sample(9), sample(4))
	dir := digits.with(letters).with(files{
		"train.csv": plainCSV(sample(7)), "test.csv": plainCSV(sample(5)),
		"more/b_train_1.csv": plainCSV(sample(8)), "more/b_test_2.csv": plainCSV(sample(2)),
		"a.npz": zipped(keras(sample(10), "train").with(keras(sample(1), "test"))),
	}).write(t)
	_, err := Load(t.Context(), dir, nil)
	wantError(t, err, "5 data sets")
	var sizes []string
	for _, choice := range regexp.MustCompile(`--data (?:"([^"]*)"|(\S+))`).FindAllStringSubmatch(fmt.Sprint(err), -1) {
		set := must(Load(t.Context(), choice[1]+choice[2], nil))
		sizes = append(sizes, fmt.Sprint(set.Train.Len(), "+", set.Test.Len()))
	}
	slices.Sort(sizes)
	if !slices.Equal(sizes, []string{"10+1", "6+3", "7+5", "8+2", "9+4"}) {
		t.Errorf("%v led to the sets %v", err, sizes)
	}
}

// toHalf rounds a number from 2⁻¹⁴ up, or 0, to float16.
func toHalf(x float64) uint16 {
	if x == 0 {
		return 0
	}
	fraction, exponent := math.Frexp(x)
	return uint16(exponent+14)<<10 + uint16(math.Round((2*fraction-1)*1024))
}

// inFortranOrder lays out an array of three dimensions with the first varying fastest.
func inFortranOrder(data []byte, count, rows, columns int) []byte {
	turned := make([]byte, len(data))
	for at, value := range data {
		turned[at/(rows*columns)+count*(at/columns%rows+rows*(at%columns))] = value
	}
	return turned
}

// numpyForms are npz files of sample(6).
func numpyForms() files {
	im := sample(6)
	oneHot := make([]byte, 3*im.Len())
	var words []byte
	for i, label := range im.Labels {
		oneHot[3*i+label] = 1
		words = append(words, byte('0'+label), 0, 0, 0, 0, 0, 0, 0)
	}
	var planes []byte
	for i := range im.Len() {
		planes = append(planes, bytes.Repeat(im.Image(i), 3)...)
	}
	with := func(x string) string { return zipped(files{"x.npy": x, "y.npy": npyLabels(im)}) }
	scaled := func(gain, shift float64) string {
		values := mapped(im, func(p byte) float64 { return float64(p)*gain + shift })
		return with(npyFile("<f8", "6, 1, 8, 8", littleEndian(values)))
	}
	fortran := func(shape string, data []byte) string {
		return npyWithHeader("{'descr': '|u1', 'fortran_order': True, 'shape': ("+shape+")}", data)
	}
	floats := mapped(im, func(p byte) float32 { return float32(p) / 255 })
	halves := mapped(im, func(p byte) uint16 { return toHalf(float64(p) / 255) })
	swapped := mapped(im, func(p byte) uint16 { return uint16(p) << 8 })
	colours := mapped(im, func(p byte) [3]byte { return [3]byte{p, p, p} })
	opacities := mapped(im, func(p byte) [4]byte { return [4]byte{3: p} })
	const python2Header = "{u'shape': (6L, 8L, 8L), 'fortran_order': False, 'descr': u'|u1'}"
	const header = "{'descr': '|u1', 'fortran_order': False, 'shape': (6, 64)}"
	headerLength := littleEndian([]uint32{uint32(len(header))})
	return files{
		"floats and one-hot": zipped(files{
			"X.npy": npyFile("<f4", "6, 64", littleEndian(floats)),
			"y.npy": npyFile("|b1", "6, 3", oneHot),
		}),
		"Fortran": zipped(files{
			"x.npy": fortran("6, 8, 8", inFortranOrder(im.Pixels, 6, 8, 8)),
			"y.npy": fortran("6, 3", inFortranOrder(oneHot, 6, 1, 3)),
		}),
		"word labels":   zipped(files{"images.npy": npyImages(im), "labels.npy": npyFile("<U2", "6,", words)}),
		"byte labels":   zipped(files{"data.npy": npyImages(im), "target.npy": npyFile("|S8", "6,", words)}),
		"unnamed":       zipped(files{"arr_0.npy": npyImages(im), "arr_1.npy": npyLabels(im)}),
		"float16":       with(npyFile("<f2", "6, 8, 8", littleEndian(halves))),
		"big-endian":    with(npyFile(">i2", "6, 8, 8, 1", littleEndian(swapped))),
		"Python 2":      with(npyWithHeader(python2Header, im.Pixels)),
		"version 2":     with("\x93NUMPY\x02\x00" + string(headerLength) + header + string(im.Pixels)),
		"colour":        with(npyFile("|u1", "6, 8, 8, 3", littleEndian(colours))),
		"opacity":       with(npyFile("|u1", "6, 8, 8, 4", littleEndian(opacities))),
		"colour planes": with(npyFile("|u1", "6, 3, 8, 8", planes)),
		"minus one":     scaled(2.0/255, -1),
		"standardised":  scaled(1/78.6, -0.424),
		"twelve bits":   scaled(16, 0),
		"dark ink":      scaled(-1, 255),
	}
}

// textForms are CSV files of sample(6).
func textForms() files {
	im := sample(6)
	rows := plainCSV(im)
	last := csvRows(im, "%[2]s,%[1]d\n", whole)
	headed := "label," + pixelHeadings + "\n" + rows
	numbered := func(format string, from int) string {
		return headings(func(i int) string { return fmt.Sprintf(format, from+i) })
	}
	backwards := func(row string) string {
		cells := strings.Split(strings.TrimSpace(row), ",")
		slices.Reverse(cells)
		return strings.Join(cells, ",") + "\n"
	}
	var reversed string
	for row := range strings.Lines(headed) {
		reversed += backwards(row)
	}
	byPlace := headings(func(i int) string { return fmt.Sprint(i/8+1, "x", i%8+1) })
	scikitHeadings := headings(func(i int) string { return fmt.Sprint("pixel_", i/8, "_", i%8) })
	exported := strings.NewReplacer(",", ";", "\n", ";\r\n;;\r\n").Replace(headed)
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	return files{
		"bare":               rows,
		"label last":         last,
		"headed":             headed,
		"reversed":           reversed,
		"rows and columns":   "label," + byPlace + "\n" + rows,
		"scikit-learn":       scikitHeadings + ",target\n" + last,
		"class last":         pixelHeadings + ",CLASS\n" + last,
		"any heading":        numbered("V%d", 1) + ",Shape\n" + last,
		"pandas":             "," + numbered("%d", 0) + ",label\n" + csvRows(im, "%[3]d,%[2]s,%[1]d.0\n", whole),
		"R":                  `"label",` + numbered(`"X%d"`, 1) + "\n" + csvRows(im, `"%[3]d",%[1]d,%[2]s`+"\n", whole),
		"savetxt":            "# label," + pixelHeadings + "\n" + csvRows(im, "%[1]d.000e+00,%[2]s\n", whole),
		"numbered from 0":    numbered("%d", 0) + ",64\n" + rows,
		"numbered from 1":    "Shape," + numbered("%d", 1) + "\n" + rows,
		"two frames' labels": numbered("%d", 0) + ",0\n" + last,
		"spreadsheet":        "\ufeffMy digits;;\r\nYear;2024\r\n\r\n" + exported,
		"indented":           ",," + strings.ReplaceAll(headed, "\n", "\n,,"),
		"title of two lines": "\"Digits,\nmine\"\n" + headed,
		"joined files":       strings.Replace(headed, "\n1,", "\nlabel,"+pixelHeadings+"\n1,", 1),
		"UTF-16 and tabs":    must(utf16.String(strings.ReplaceAll(headed, ",", "\t"))),
		"old Mac":            strings.ReplaceAll(headed, "\n", "\r"),
		"aligned":            " " + strings.NewReplacer(",0", "   0", ",", " \t").Replace(rows),
		"bars":               strings.ReplaceAll(headed, ",", " | "),
		"scaled":             csvRows(im, "%[1]d,%[2]s\n", fraction),
		"decimal commas":     strings.NewReplacer(",", ";", ".", ",").Replace(csvRows(im, "%[1]d,%[2]s\n", fraction)),
		"quoted":             csvRows(im, "\"%[1]d\",%[2]s\n", func(p byte) string { return `" ` + whole(p) + `"` }),
	}
}

func TestSingleFilesGiveTheSameData(t *testing.T) {
	f := textForms().with(numpyForms())
	dir := f.write(t)
	for name := range f {
		set, err := Load(t.Context(), filepath.Join(dir, name), nil)
		if err != nil || !isLike(set.Train, sample(6)) || set.Test.Len() > 0 ||
			!slices.Equal(set.Classes, []string{"0", "1", "2"}) {
			t.Errorf("%s: got %+v and %v", name, set, err)
		}
	}
}

func TestAFileFindsItsPartner(t *testing.T) {
	dir := keras(sample(6), "train").with(keras(sample(3), "test")).with(idxSet(same, same)).write(t)
	for _, name := range []string{"x_test.npy", "y_test.npy", fileNames[2], fileNames[3]} {
		set, err := Load(t.Context(), filepath.Join(dir, name), nil)
		if err != nil || !reflect.DeepEqual(set.Train, sample(3)) || set.Test.Len() > 0 {
			t.Errorf("%s: got %+v and %v", name, set, err)
		}
	}
}

func pngOf(picture image.Image) string {
	var file bytes.Buffer
	must(0, png.Encode(&file, picture))
	return file.String()
}

func TestFoldersOfPictures(t *testing.T) {
	album := func(folder string, im Images) files {
		f := files{folder + "README.txt": "Some digits."}
		for i, label := range im.Labels {
			picture := &image.Gray{Pix: im.Image(i), Stride: 8, Rect: image.Rect(0, 0, 8, 8)}
			f[fmt.Sprint(folder, label, "/", i, ".PNG")] = pngOf(picture)
		}
		return f
	}
	sorted := sample(6)
	sorted.reorder([]int{0, 3, 1, 4, 2, 5})
	twoParts := album("png/training/", sample(6)).with(album("png/testing/", sample(3)))
	set := must(Load(t.Context(), twoParts.write(t), nil))
	if !reflect.DeepEqual(set.Train, sorted) || !reflect.DeepEqual(set.Test, sample(3)) {
		t.Errorf("two parts became %+v", set)
	}

	red := image.NewPaletted(image.Rect(0, 0, 30, 20), color.Palette{color.RGBA{R: 255, A: 255}})
	var said diary
	set = must(Load(t.Context(), album("", sample(6)).with(files{"train/a.png": pngOf(red)}).write(t), said.add))
	isGrey := slices.Equal(set.Train.Slice(6, 7).Pixels, bytes.Repeat([]byte{76}, 64))
	saidBoth := strings.Contains(said.text, "made grey") && strings.Contains(said.text, "scaled to 8×8")
	if !isGrey || set.Classes[3] != "train" || !saidBoth {
		t.Errorf("with a red picture, got %+v after %q", set, said.text)
	}
	_, err := Load(t.Context(), album("", sample(6)).with(files{"1/b.png": pngOf(red)[:60]}).write(t), nil)
	wantError(t, err, "b.png")
}

func TestBadDataIsNamedAndCheap(t *testing.T) {
	images := fileNames[0]
	good := idxImages(sample(6))
	replacing := func(contents string) files { return idxSet(same, same).with(files{images: contents}) }
	in := func(folder string) files { return idxSet(func(s string) string { return folder + "/" + s }, same) }
	npz := func(x string) files { return files{"a.npz": zipped(files{"x.npy": x})} }
	oneHot := func(rows string) files {
		labels := npyFile("|u1", "3, 3", []byte(rows))
		return files{"a.npz": zipped(files{"x.npy": npyImages(sample(3)), "y.npy": labels})}
	}
	bomb := strings.Repeat("\x00", 40<<20)
	rows := plainCSV(sample(6))
	zeros := strings.Repeat(",0", 62)
	for _, c := range []struct {
		files
		want []string
	}{
		{replacing("\n<!DOCTYPE html><h1>403</h1>"), []string{images, "HTML"}},
		{replacing(gzipped(good)[:60]), []string{images, "truncated"}},
		{replacing(good[:50]), []string{images, "truncated"}},
		{replacing(""), []string{images, "empty"}},
		{replacing("version https://git-lfs.github.com/spec/v1\n"), []string{images, "Git LFS"}},
		{replacing(idxImages(sample(5))), []string{images, fileNames[1], "6 labels for 5 examples"}},
		{replacing(idx(8, nil, 4_000_000_000, 28, 28)), []string{images, "4000000000 examples"}},
		{replacing(gzipped(good + bomb)), []string{images, "longer than its header"}},
		{replacing(gzipped(gzipped(good))), []string{images, "gzipped twice", "IDX"}},
		{files{"a.csv.gz": gzipped(strings.Repeat("\n", 40<<20))}, []string{"a.csv.gz", "bomb"}},
		{npz(npyFile("|u1", "600000, 8, 8", []byte(bomb))), []string{"a.npz", "bomb"}},
		{npz(npyFile("|O", "1, 4", nil)), []string{"a.npz", "astype"}},
		{npz("\x93NUMPY\x01\x00\x02\x00{}"), []string{"a.npz", "damaged"}},
		{npz("\x93NUMPY\x02\x00\xff\xff\xff\x7f{}"), []string{"a.npz", "damaged"}},
		{npz(npyFile("<f8", "2, 1", littleEndian([]float64{1, math.NaN()}))), []string{"row 1", "NaN"}},
		{oneHot("\x01\x00\x00\x00\x00\x00\x00\x00\x01"), []string{"row 1", "0 ones"}},
		{oneHot("\x01\x00\x00\x00\x01\x00\x00\x01\x01"), []string{"row 2", "2 ones"}},
		{files{"mnist.pkl.gz": gzipped("\x80\x02cnumpy")}, []string{"mnist.pkl.gz", "pickle"}},
		{files{"a.arff": "% Bars\n\n@RELATION bars\n@attribute a numeric\n@data\n1,2\n"}, []string{"ARFF", "CSV, npz"}},
		{files{"a.csv": "+1 3:0.5 7:1\n-1 2:1\n"}, []string{"libsvm", "CSV, npz"}},
		{files{"a.mat": "MATLAB 5.0 MAT-file\x00\x01"}, []string{"MATLAB", "CSV, npz"}},
		{files{"a.parquet": "PAR1\x15\x04"}, []string{"Parquet", "CSV, npz"}},
		{files{"a.xlsx": zipped(files{"xl/workbook.xml": ""})}, []string{"spreadsheet", "CSV, npz"}},
		{files{images: good}, []string{images, "labels file that goes with it is missing"}},
		{in("MNIST").with(in("KMNIST")), []string{"2 data sets", "KMNIST"}},
		{idxSet(same, same).with(files{images + ".gz": good[:len(good)-1] + "x"}), []string{"two different data sets"}},
		{files{"notes.txt": "Nothing yet."}, []string{"no IDX, npz, npy or CSV"}},
		{files{"a.csv": rows + "\n1,2,x" + zeros}, []string{"a.csv", `line 8, column 3: "x"`}},
		{files{"a.csv": "1,2,x" + zeros + "\n" + rows}, []string{"line 1, column 3"}},
		{files{"a.csv": rows + "1,NaN,0" + zeros}, []string{"line 7, column 2", "not a number"}},
		{files{"a.csv": rows + "1,0," + zeros}, []string{"line 7, column 3", "missing"}},
		{files{"a.csv": rows + "O,0,0" + zeros}, []string{"line 7, column 1", "all numbers or all words"}},
		{files{"a.csv": "\xe4,1,2,3,4\n\xf6,5,6,7,8\n"}, []string{"line 1, column 1", "not UTF-8"}},
		{files{"a.csv": rows + "1,2,3"}, []string{"line 7 has 3 columns, not 65"}},
		{files{"a.csv": "a;b;label\n1,5;1.065;x\n"}, []string{"line 2, column 2", "thousands"}},
		{files{"a.csv": "a\tb\tlabel\n15\t1,065\tx\n"}, []string{"line 2", "ambiguous"}},
		{files{"a.csv": strings.Repeat("a,1,2\nb,2,1\n", 9) + "Total,27,27\n"}, []string{`"Total"`, "delete it"}},
		{files{"a.csv": strings.Repeat("0,", 20<<20)}, []string{"line 1", "limit"}},
		{files{"a.csv": rows + strings.Repeat("0,", 1<<19) + "\n"}, []string{"line 7", "limit"}},
		{files{"a.csv": rows + `1,"` + strings.Repeat("0\n", 20<<20)}, []string{"line 7", "not closed"}},
	} {
		dir := c.write(t)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Load(t.Context(), dir, nil)
		runtime.ReadMemStats(&after)
		wantError(t, err, c.want...)
		if after.TotalAlloc-before.TotalAlloc > 32<<20 {
			t.Errorf("%v took %d bytes", err, after.TotalAlloc-before.TotalAlloc)
		}
	}
}

func TestALargeTextMakesLittleGarbage(t *testing.T) {
	threeDigits := func(pixel byte) string { return fmt.Sprintf("%03d", pixel) }
	text := strings.Repeat(csvRows(sample(1), "%[3]d"+strings.Repeat(",%[2]s", 16)+"\n", threeDigits), 8000)
	dir := files{"a.csv": text}.write(t)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	set := must(Load(t.Context(), dir, nil))
	runtime.ReadMemStats(&after)
	// Spare room is counted here, though it is never touched.
	if taken := after.TotalAlloc - before.TotalAlloc; len(set.Train.Pixels) != 8000*1024 || taken > uint64(len(text)) {
		t.Errorf("%d bytes of text gave %d pixels, and took %d", len(text), len(set.Train.Pixels), taken)
	}
}

func TestFashionIsKnownByItsLabels(t *testing.T) {
	fashion := publishedSets["fashion"]
	defer func() { publishedSets["fashion"] = fashion }()
	standIn := fashion
	standIn.contents = onLoopback(t).contents
	standIn.names = []string{"Shirt", "Bag", "Coat"}
	publishedSets["fashion"] = standIn
	for count, want := range map[int]string{6: "Bag", 9: "1"} {
		if name := must(loadText(t, Loader{}, plainCSV(sample(count)))).Format().Name(1); name != want {
			t.Errorf("class 1 of %d images is called %s", count, name)
		}
	}
}

func FuzzLoad(f *testing.F) {
	for _, contents := range textForms().with(numpyForms()) {
		f.Add(contents, "")
	}
	f.Add(flowers(40).text("", "%[1]g,%[2]g,%[3]g,%[4]s"), "")
	f.Add("id;a;b;kind\n1;1,5;2;x\n2;2,5;1;y\n", "b,a\n1,2\n")
	f.Add("label,a,b\n1,3e38,1e-44\n2,-3e38,0\n1,3e38,0\n2,-3e38,1e-45\n", "3,4")
	f.Add("pixel0,pixel1,pixel2,pixel3\n3e38,-3e38,3e38,3e38\n3e38,3e38,3e38,3e38\n3e38,3e38,3e38,0\n", "")
	f.Add("3,4", "")
	f.Add("1,2\n3,4\n", "label\nx\ny\n")
	f.Add(idxImages(sample(2)), idxLabels(sample(2)))
	f.Add(gzipped(idxImages(sample(2))), idx(0x0c, labelBytes(sample(2), 8, 4), 2, 8))
	f.Add(npyImages(sample(2)), npyFile("<f4", "2,", make([]byte, 8)))
	f.Add(npyFile("<f2", "2, 2, 1, 3", sample(1).Pixels[:24]),
		npyFile(">U1", "2,", must(binary.Append(nil, binary.BigEndian, []rune("ab")))))
	f.Add(npyWithHeader("{'descr': '>i2', 'fortran_order': True, 'shape': (2L, 4L, 4L)}", sample(1).Pixels),
		npyFile("|b1", "2, 2", []byte{1, 0, 0, 1}))
	f.Fuzz(func(t *testing.T, first, second string) {
		layouts := []files{
			{"data.csv": first},
			{"train.csv": first, "test.csv": second},
			{"x.csv": first, "y.csv": second},
		}
		if strings.HasPrefix(first, "\x93") {
			layouts = append(layouts[2:], files{"data.npz": zipped(files{"x.npy": first, "y.npy": second})})
		}
		for _, given := range layouts {
			dir := given.write(t)
			if set, err := Load(t.Context(), dir, nil); err == nil {
				checkWhole(t, set, dir)
			}
		}
	})
}

// checkWhole takes a set through what a run and its model do with it.
func checkWhole(t *testing.T, set *Set, dir string) {
	for _, im := range []Images{set.Train, set.Test} {
		hasLabels := im.Labels == nil || len(im.Labels) == im.Len() && slices.Max(im.Labels) < len(set.Classes)
		if set.Train.Len() < 1 || im.Len()*im.inputs() != len(im.Pixels)+len(im.Values) || !hasLabels {
			t.Fatalf("inconsistent: %+v", set)
		}
	}
	set.HoldOut()
	format := set.Format()
	parsed, err := ParseFormat(format.Meta(), set.Train.inputs(), len(set.Classes))
	if err != nil || !reflect.DeepEqual(parsed.Meta(), format.Meta()) {
		t.Fatalf("the format %v came back as %v, with the error %v", format.Meta(), parsed.Meta(), err)
	}
	if again, err := (Loader{}).LoadFor(t.Context(), dir, parsed); err == nil {
		unseen, _ := parsed.Unseen(again.Test)
		if inputs := inputsOf(unseen); len(inputs) == 0 {
			t.Fatal("nothing is left to score, of " + strconv.Itoa(again.Test.Len()))
		}
	}
}
