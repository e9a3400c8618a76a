package main

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/image/bmp"

	"github.com/quern/quern/cmd/mnistbench/internal/recipes"
	"github.com/quern/quern/internal/mnisttest"
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/openblas"
	"github.com/quern/quern/mnist"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"mnistbench": main}) }

func TestScripts(t *testing.T) { runScripts(t, "testdata/script") }

func TestSharedLibraries(t *testing.T) {
	found, _ := filepath.Glob("/usr/lib/*/libopenblas.so.0") // the pattern is sound
	if found == nil {
		t.Skip("needs OpenBLAS as a shared library (Debian: libopenblas-dev)")
	}
	helper := t.TempDir()
	if out, err := exec.Command("go", "build", "-o", helper, "../quern-peer").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	runScripts(t, "testdata/library", "LIBRARY="+found[0], "PATH="+os.Getenv("PATH")+":"+helper)
}

// The scripts get $MNIST, the original files; $SMALL, its first 600 training images as CSV; $FIXTURES
// and $FIXTURES2, which format versions 1 and 2 wrote; and $TORCH, which PyTorch wrote.
// Their cache folder starts with the gzipped files in it, so nothing is downloaded.
func runScripts(t *testing.T, dir string, variables ...string) {
	folder := mnisttest.Folder(t)
	small := writeSmallCSV(t)
	fixtures, err := filepath.Abs("testdata/version1")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, ".home")
			caches := filepath.Join(home, "Library", "Caches")
			env.Vars = append(env.Vars,
				"MNIST="+folder,
				"SMALL="+small,
				"FIXTURES="+fixtures,
				"FIXTURES2="+filepath.Join(fixtures, "..", "version2"),
				"TORCH="+filepath.Join(fixtures, "..", "torch"),
				"HOME="+home,
				"XDG_CACHE_HOME="+caches,
				"LocalAppData="+caches,
			)
			env.Vars = append(env.Vars, variables...)
			return os.CopyFS(filepath.Join(caches, "quern", "mnist"), os.DirFS(folder))
		},
		Condition: func(name string) (bool, error) {
			if p := recipes.PrecisionNamed(name); p != kernels.Full {
				return slices.Contains(kernels.Describe().Reduced, p), nil
			}
			if name != "openblas" {
				return false, fmt.Errorf("unknown condition %s", name)
			}
			_, err := openblas.Load()
			return err == nil, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status":  wantStatus,
			"near":    wantNear,
			"cut":     cutFile,
			"narrow":  wantNarrow,
			"picture": wantPicture,
			"pair": func(ts *testscript.TestScript, _ bool, args []string) {
				drawPair(ts, mnisttest.Set(t).Test, args[0])
			},
			"draw": func(ts *testscript.TestScript, _ bool, args []string) {
				draw(ts, mnisttest.Set(t).Test.Image(0), args)
			},
		},
	})
}

func writeSmallCSV(t *testing.T) string {
	images := mnisttest.Set(t).Train
	var text bytes.Buffer
	for i := range 600 {
		pixels := strings.Trim(fmt.Sprintf("%d", images.Image(i)), "[]")
		fmt.Fprintf(&text, "%d,%s\n", images.Labels[i], strings.ReplaceAll(pixels, " ", ","))
	}
	path := filepath.Join(t.TempDir(), "small.csv")
	if err := os.WriteFile(path, text.Bytes(), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// status N ARGS runs mnistbench, which must fail with that status and end on a line of its own making.
func wantStatus(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec("mnistbench", args[1:]...); fmt.Sprint(err) != "exit status "+args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
	for line := range strings.Lines(ts.ReadFile("stderr")) {
		if !strings.HasPrefix(line, "mnistbench: ") {
			ts.Fatalf("a stray line on standard error: %q", line)
		}
	}
}

// near KEY TOLERANCE VALUES compares each occurrence of a JSON key on standard output with its value,
// unless that is _, and leaves the last in $LAST.
func wantNear(ts *testscript.TestScript, _ bool, args []string) {
	number := func(text string) (x float64) {
		_, err := fmt.Sscanf(text, "%g", &x)
		ts.Check(err)
		return x
	}
	found := strings.Split(ts.ReadFile("stdout"), strconv.Quote(args[0])+":")[1:]
	tolerance := number(args[1])
	if len(found) != len(args[2:]) {
		ts.Fatalf("%s occurs %d times", args[0], len(found))
	}
	for i, want := range args[2:] {
		got := number(found[i])
		if want != "_" && (got < number(want)-tolerance || got > number(want)+tolerance) {
			ts.Fatalf("%s is %g, want %s ± %g", args[0], got, want, tolerance)
		}
		ts.Setenv("LAST", fmt.Sprint(got))
	}
}

// narrow wants no line on standard output to pass 80 columns, unless it has one of the test's long paths.
func wantNarrow(ts *testscript.TestScript, _ bool, _ []string) {
	for line := range strings.SplitSeq(ts.ReadFile("stdout"), "\n") {
		if utf8.RuneCountInString(line) > 80 && !strings.Contains(line, ts.Getenv("SMALL")) {
			ts.Fatalf("a line has %d columns: %s", utf8.RuneCountInString(line), line)
		}
	}
}

// picture FILE WIDTH HEIGHT wants a PNG file of that size, with many greys.
func wantPicture(ts *testscript.TestScript, _ bool, args []string) {
	picture, err := png.Decode(strings.NewReader(ts.ReadFile(args[0])))
	ts.Check(err)
	greys := slices.Compact(slices.Sorted(slices.Values(picture.(*image.Gray).Pix)))
	if size := picture.Bounds().Size(); fmt.Sprint(size.X, size.Y) != args[1]+" "+args[2] || len(greys) < 50 {
		ts.Fatalf("%s is %v, with %d greys", args[0], size, len(greys))
	}
}

// cut FILE NEW copies the first half of a file.
func cutFile(ts *testscript.TestScript, _ bool, args []string) {
	contents := ts.ReadFile(args[0])
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(contents[:len(contents)/2]), 0o666))
}

// draw FILES saves a digit, large and dark on white. A JPEG lies on its side, with EXIF data that says so.
func draw(ts *testscript.TestScript, digit []byte, files []string) {
	for _, file := range files {
		picture := image.NewGray(image.Rect(0, 0, 140, 140))
		for at := range picture.Pix {
			x, y := at%140/5, at/140/5
			if strings.HasSuffix(file, ".jpg") {
				x, y = 27-y, x
			}
			picture.Pix[at] = 255
			if !strings.HasPrefix(file, "blank") {
				picture.SetGray(at%140, at/140, color.Gray{255 - digit[y*28+x]})
			}
		}
		var encoded bytes.Buffer
		switch filepath.Ext(file) {
		case ".jpg":
			const turnClockwise = "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08" +
				"\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
			ts.Check(jpeg.Encode(&encoded, picture, nil))
			encoded = *bytes.NewBufferString("\xff\xd8" + turnClockwise + encoded.String()[2:])
		case ".gif":
			ts.Check(gif.Encode(&encoded, picture, nil))
		case ".bmp":
			ts.Check(bmp.Encode(&encoded, picture))
		default:
			ts.Check(png.Encode(&encoded, picture))
		}
		ts.Check(os.WriteFile(ts.MkAbs(file), encoded.Bytes(), 0o666))
	}
}

// pair FILE saves the first two images side by side.
func drawPair(ts *testscript.TestScript, images mnist.Images, file string) {
	picture := image.NewGray(image.Rect(0, 0, 56, 28))
	for at := range picture.Pix {
		picture.Pix[at] = images.Image(at % 56 / 28)[at/56*28+at%28]
	}
	var encoded bytes.Buffer
	ts.Check(png.Encode(&encoded, picture))
	ts.Check(os.WriteFile(ts.MkAbs(file), encoded.Bytes(), 0o666))
}
