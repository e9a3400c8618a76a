package reader

import (
	"cmp"
	"fmt"
	"image"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/quern/quern/mnist/internal/picture"
)

// reducedSide is the longer side of pictures that are too large to be examples as they are.
const reducedSide = 64

// The last two are listed so that they are refused by name, not passed over.
var pictureExtensions = []string{".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".heic"}

func isPicture(path string) bool {
	return slices.Contains(pictureExtensions, strings.ToLower(filepath.Ext(path)))
}

// An album is the pictures of one part of a set. Their labels are the names of their folders, or nil.
type album struct{ paths, labels []string }

type albums struct{ train, test *album }

// findAlbums looks for a folder of pictures for each class, perhaps within one for each part.
func findAlbums(dir string, depth int) albums {
	_, folders, _ := list(dir)
	byPart := map[part]*album{}
	for _, folder := range folders {
		if p := partOfFolder(folder); p != unnamedPart && byPart[p] == nil {
			byPart[p] = findAlbum(folder)
		}
	}
	// A class may be called train, beside boat and plane.
	hasParts := byPart[training] != nil && (byPart[training].labels != nil || len(byPart) == len(folders))
	if hasParts {
		return albums{byPart[training], cmp.Or(byPart[testing], byPart[validating])}
	}
	if len(folders) == 1 && depth > 0 {
		if wrapped := findAlbums(folders[0], depth-1); wrapped.train != nil && wrapped.train.labels != nil {
			return wrapped
		}
	}
	return albums{train: findAlbum(dir)}
}

// findAlbum returns nil if there are no pictures in dir or its folders.
func findAlbum(dir string) *album {
	_, folders, _ := list(dir)
	var a album
	for _, folder := range folders {
		for _, path := range picturesUnder(folder, searchDepth) {
			a.paths = append(a.paths, path)
			a.labels = append(a.labels, filepath.Base(folder))
		}
	}
	if a.paths == nil {
		a.paths = picturesUnder(dir, 0)
	}
	if len(a.paths) == 0 {
		return nil
	}
	return &a
}

func picturesUnder(dir string, depth int) []string {
	files, folders, _ := list(dir)
	paths := slices.DeleteFunc(files, func(path string) bool { return !isPicture(path) })
	if depth <= 0 {
		return paths
	}
	for _, folder := range folders {
		paths = append(paths, picturesUnder(folder, depth-1)...)
	}
	return paths
}

func (r Reader) readAlbums(found albums) (train, test Part, err error) {
	size := image.Pt(r.Like.Width, r.Like.Height)
	if size.Y <= 1 {
		if size, err = usualSize(found.train.paths); err != nil {
			return Part{}, Part{}, err
		}
	}
	train, err = r.readAlbum(found.train, size)
	if err != nil || found.test == nil {
		return train, Part{}, err
	}
	test, err = r.readAlbum(found.test, size)
	return train, test, err
}

// usualSize returns the median size of some of the pictures, reduced if it is past the limit.
func usualSize(paths []string) (image.Point, error) {
	const sampled = 100
	var widths, heights []int
	for i := 0; i < len(paths); i += 1 + len(paths)/sampled {
		size, err := picture.Size(paths[i])
		if err != nil {
			return image.Point{}, err
		}
		widths = append(widths, size.X)
		heights = append(heights, size.Y)
	}
	slices.Sort(widths)
	slices.Sort(heights)
	size := image.Pt(widths[len(widths)/2], heights[len(heights)/2])
	if size.X*size.Y > maxInputs {
		longer := max(size.X, size.Y)
		size = image.Pt(max(1, size.X*reducedSide/longer), max(1, size.Y*reducedSide/longer))
	}
	return size, nil
}

func (r Reader) readAlbum(a *album, size image.Point) (Part, error) {
	if err := checkLimits(int64(len(a.paths)), int64(size.X), int64(size.Y)); err != nil {
		return Part{}, fmt.Errorf("%s: %w", filepath.Dir(a.paths[0]), err)
	}
	p := Part{Width: size.X, Height: size.Y, Shaped: true, Labels: a.labels}
	p.Bytes = make([]byte, len(a.paths)*size.X*size.Y)
	var coloured, resized atomic.Bool
	err := inParallel(len(a.paths), func(i int) error {
		original, err := picture.Read(a.paths[i])
		if err != nil {
			return err
		}
		if picture.HasColour(original) {
			coloured.Store(true)
		}
		if original.Bounds().Size() != size {
			resized.Store(true)
		}
		copy(p.Bytes[i*size.X*size.Y:], picture.Whole(original, size).Pix)
		return nil
	})
	if coloured.Load() {
		r.notifyf(madeGrey)
	}
	if resized.Load() {
		r.notifyf("pictures of other sizes are scaled to %d×%d", size.X, size.Y)
	}
	return p, err
}

// inParallel calls do for 0 to count−1, and stops at an error.
func inParallel(count int, do func(i int) error) error {
	const most = 8 // each may hold a large photograph
	var next atomic.Int64
	var workers sync.WaitGroup
	errs := make([]error, min(most, runtime.GOMAXPROCS(0)))
	for w := range errs {
		workers.Go(func() {
			for {
				i := int(next.Add(1)) - 1
				if i >= count {
					return
				}
				if err := do(i); err != nil {
					errs[w] = err
					next.Store(int64(count))
					return
				}
			}
		})
	}
	workers.Wait()
	return cmp.Or(errs...)
}
