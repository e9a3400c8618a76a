// Package picture reads people's pictures, finds the characters in them, and frames those as a data set's are.
package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // each format registers its decoder
	_ "image/jpeg"
	_ "image/png"
	"io"
	"os"

	"github.com/bep/imagemeta"
	_ "golang.org/x/image/bmp" // likewise
	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"
	_ "golang.org/x/image/tiff" // likewise
	_ "golang.org/x/image/webp"
)

const (
	maxPixels = 1 << 27
	maxBytes  = 1 << 29
)

// ErrNotPicture is wrapped when a file is in no picture format at all.
var ErrNotPicture = errors.New("not a PNG, JPEG, GIF, BMP, TIFF or WebP picture")

// A header is what a file says of its picture.
type header struct {
	size        image.Point // as stored
	orientation int         // EXIF's, from 1 to 8
}

// Size returns the size that [Read] gives a picture.
func Size(path string) (size image.Point, err error) {
	err = withPicture(path, func(_ io.Reader, h header) error {
		size, _ = h.upright()
		return nil
	})
	return size, err
}

// Read decodes a file, and turns it as its EXIF data says.
func Read(path string) (picture image.Image, err error) {
	err = withPicture(path, func(file io.Reader, h header) (err error) {
		picture, _, err = image.Decode(file)
		if err != nil || h.orientation == 1 {
			return err
		}
		size, transform := h.upright()
		turned := image.NewRGBA(image.Rectangle{Max: size})
		draw.NearestNeighbor.Transform(turned, transform, picture, picture.Bounds(), draw.Src, nil)
		picture = turned
		return nil
	})
	return picture, err
}

// withPicture offers a file that is within the limits, and puts its name on any error.
func withPicture(path string, read func(io.Reader, header) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	contents, h, err := load(file)
	if err == nil {
		err = read(bytes.NewReader(contents), h)
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, image.ErrFormat):
		err = ErrNotPicture
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF):
		err = errors.New("the picture is truncated")
	}
	return fmt.Errorf("%s: %w", path, err)
}

func load(file *os.File) ([]byte, header, error) {
	config, format, err := image.DecodeConfig(file)
	if err != nil {
		return nil, header{}, err
	}
	length, err := file.Seek(0, io.SeekEnd)
	switch {
	case err != nil:
		return nil, header{}, err
	case config.Width < 1 || config.Height < 1:
		return nil, header{}, errBlank
	case length > maxBytes || float64(config.Width)*float64(config.Height) > maxPixels:
		return nil, header{}, fmt.Errorf("a picture of %d×%d is past the limit of %d pixels or 512 MiB",
			config.Width, config.Height, maxPixels)
	}
	contents := make([]byte, length)
	if _, err := file.ReadAt(contents, 0); err != nil {
		return nil, header{}, err
	}
	h := header{
		size:        image.Pt(config.Width, config.Height),
		orientation: orientation(bytes.NewReader(contents), format),
	}
	return contents, h, nil
}

var formatsWithEXIF = map[string]imagemeta.ImageFormat{
	"jpeg": imagemeta.JPEG,
	"png":  imagemeta.PNG,
	"tiff": imagemeta.TIFF,
	"webp": imagemeta.WebP,
}

// orientation returns 1 unless the file has another. Damaged metadata does no harm to the picture.
func orientation(file io.ReadSeeker, format string) int {
	found := 1
	if _, hasEXIF := formatsWithEXIF[format]; !hasEXIF {
		return found
	}
	_, _ = imagemeta.Decode(imagemeta.Options{
		R:           file,
		ImageFormat: formatsWithEXIF[format],
		Sources:     imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool {
			return tag.Tag == "Orientation" && tag.Namespace == "IFD0"
		},
		HandleTag: func(tag imagemeta.TagInfo) error {
			if value, ok := tag.Value.(uint16); ok && value >= 1 && value <= 8 {
				found = int(value)
			}
			return imagemeta.ErrStopWalking
		},
	})
	return found
}

// upright returns the size of the picture as it is meant to be seen, and the map that takes it there.
func (h header) upright() (image.Point, f64.Aff3) {
	width, height := float64(h.size.X), float64(h.size.Y)
	transform := [...]f64.Aff3{
		1: {1, 0, 0, 0, 1, 0},
		2: {-1, 0, width, 0, 1, 0},
		3: {-1, 0, width, 0, -1, height},
		4: {1, 0, 0, 0, -1, height},
		5: {0, 1, 0, 1, 0, 0},
		6: {0, -1, height, 1, 0, 0},
		7: {0, -1, height, -1, 0, width},
		8: {0, 1, 0, -1, 0, width},
	}[h.orientation]
	if h.orientation >= 5 {
		return image.Pt(h.size.Y, h.size.X), transform
	}
	return h.size, transform
}
