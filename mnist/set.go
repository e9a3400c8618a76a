// Package mnist loads MNIST and data sets like it, distorts their images for training,
// and brings people's own pictures to MNIST's form.
package mnist

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/quern/quern/kernels"
)

// Limits on a data set. Each is checked before the memory for it is taken.
const (
	maxPixels      = 1 << 30 // in one file
	maxImagePixels = 1 << 16
	maxExamples    = 1 << 24
	maxClasses     = 1000
)

// A Set is a data set. Test is empty if the data has only one part.
type Set struct {
	Name        string
	Train, Test Images
	Classes     []string // the labels as the files have them, in order; nil if there are none
}

// Images are grey images of one size, with ink as high values.
type Images struct {
	Width, Height int
	Pixels        []byte // image after image, row after row
	Labels        []int  // positions in the set's Classes; nil if there are none
}

// Load reads a data set. source is mnist or fashion, which are fetched into the user's cache folder once,
// or a folder or file of IDX, npz or CSV data. notify, if set, is told of each fetch.
func Load(ctx context.Context, source string, notify func(message string)) (*Set, error) {
	p, ok := publishedSets[source]
	if !ok {
		return loadPath(source)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, fmt.Errorf("no folder to keep %s in: %w", source, err)
	}
	if notify == nil {
		notify = func(string) {}
	}
	return p.load(ctx, filepath.Join(cache, "quern", source), notify)
}

// A part is the images of one file, with labels that are not yet numbered.
type part struct {
	Images
	labels []string
}

func newSet(name string, train, test part) (*Set, error) {
	if train.Len() == 0 {
		train, test = test, part{}
	} else if train.labels != nil && test.labels == nil {
		test = part{} // unlabelled, as in a competition, it can score nothing
	}
	if test.Len() > 0 && (train.Width != test.Width || train.Height != test.Height) {
		return nil, fmt.Errorf("%s: the training images are %d×%d but the test images %d×%d", name, train.Width, train.Height, test.Width, test.Height)
	}
	numbers := map[string]int{}
	for _, p := range []part{train, test} {
		for _, label := range p.labels {
			if numbers[label] = 0; len(numbers) > maxClasses {
				return nil, fmt.Errorf("%s: more than the limit of %d different labels", name, maxClasses)
			}
		}
	}
	set := &Set{Name: name, Classes: slices.SortedFunc(maps.Keys(numbers), compareLabels)}
	for i, label := range set.Classes {
		numbers[label] = i
	}
	number := func(p part) Images {
		for _, label := range p.labels {
			p.Labels = append(p.Labels, numbers[label])
		}
		return p.Images
	}
	set.Train, set.Test = number(train), number(test)
	return set, nil
}

// compareLabels puts numbers in their own order, and words after them.
func compareLabels(a, b string) int {
	value := func(label string) int64 {
		if n, err := strconv.ParseInt(label, 10, 64); err == nil {
			return n
		}
		return 1<<63 - 1
	}
	return cmp.Or(cmp.Compare(value(a), value(b)), cmp.Compare(a, b))
}

func checkLimits(count, width, height int64) error {
	switch {
	case count < 1 || width < 1 || height < 1:
		return errors.New("it holds no images")
	case count > maxExamples:
		return fmt.Errorf("%d images are more than the limit of %d", count, maxExamples)
	case width > maxImagePixels || height > maxImagePixels/width:
		return fmt.Errorf("images of %d×%d are more than the limit of %d pixels", width, height, maxImagePixels)
	case count*width*height > maxPixels:
		return fmt.Errorf("%d images of %d×%d are more than the limit of %d pixels in all", count, width, height, maxPixels)
	}
	return nil
}

// Len returns the number of images.
func (im Images) Len() int { return len(im.Pixels) / max(1, im.Width*im.Height) }

// Image returns the pixels of image i.
func (im Images) Image(i int) []byte { return im.Pixels[i*im.Width*im.Height:][:im.Width*im.Height] }

// Slice returns images first to end−1, without copying them.
func (im Images) Slice(first, end int) Images {
	im.Pixels = im.Pixels[first*im.Width*im.Height : end*im.Width*im.Height]
	if im.Labels != nil {
		im.Labels = im.Labels[first:end]
	}
	return im
}

// Split sets the last sixth aside, and at least one image: MNIST's 60,000 become 50,000 and 10,000.
// Images that are grouped by label are first shuffled, always in the same way.
func (im Images) Split() (rest, aside Images) {
	if im.grouped() {
		im = im.shuffled()
	}
	cut := im.Len() - min(im.Len(), max(1, im.Len()/6))
	return im.Slice(0, cut), im.Slice(cut, im.Len())
}

// grouped reports whether the label changes less than half as often as in a random order.
func (im Images) grouped() bool {
	counts, changes := map[int]float64{}, 0.0
	for i, label := range im.Labels {
		if counts[label]++; i > 0 && label != im.Labels[i-1] {
			changes++
		}
	}
	expected := float64(len(im.Labels))
	for _, label := range slices.Sorted(maps.Keys(counts)) {
		expected -= counts[label] * counts[label] / float64(len(im.Labels))
	}
	return changes < expected/2
}

func (im Images) shuffled() Images {
	order := make([]int, im.Len())
	kernels.Stream(0).Permute(order)
	mixed := Images{Width: im.Width, Height: im.Height, Pixels: make([]byte, 0, len(im.Pixels))}
	for _, i := range order {
		mixed.Pixels, mixed.Labels = append(mixed.Pixels, im.Image(i)...), append(mixed.Labels, im.Labels[i])
	}
	return mixed
}

// Strokes reports whether the images look like handwriting: thin ink inside an empty margin.
// Only such images keep their class when they are distorted.
func (im Images) Strokes() bool {
	const smallest, faint = 12, 32
	if im.Width < smallest || im.Height < smallest {
		return false
	}
	var ink, inkOnEdge, images int
	for i := 0; i < im.Len(); i, images = i+1+im.Len()/500, images+1 {
		for at, pixel := range im.Image(i) {
			if x, y := at%im.Width, at/im.Width; pixel > faint {
				if ink++; x == 0 || y == 0 || x == im.Width-1 || y == im.Height-1 {
					inkOnEdge++
				}
			}
		}
	}
	return 3*ink < images*im.Width*im.Height && 10*inkOnEdge < images*2*(im.Width+im.Height)
}

// Scaled gives images to a network or an RBM, as rows of pixels divided by Divisor.
type Scaled struct {
	Images
	Divisor float32
}

// Size returns the number of images and the pixels in each.
func (s Scaled) Size() (examples, width int) { return s.Len(), s.Width * s.Height }

// Fill writes the listed images into the rows of dst.
func (s Scaled) Fill(dst kernels.Matrix[float32], examples []int) {
	for i, example := range examples {
		kernels.Widen(dst.Row(i), s.Image(example), 1/s.Divisor)
	}
}
