package mnist

import (
	"errors"
	"image"

	"github.com/quern/quern/mnist/internal/picture"
)

// ErrNotPicture is wrapped by [ReadPicture] when a file is in no picture format at all.
var ErrNotPicture = picture.ErrNotPicture

// ReadPicture decodes a PNG, JPEG, GIF, BMP, TIFF or WebP file, and turns it as its EXIF data says.
func ReadPicture(path string) (image.Image, error) { return picture.Read(path) }

// Digit brings a picture of one character to MNIST's form: light ink on black, scaled to fit five sevenths of
// width×height (20×20 of 28×28) and centred by its mass. The ink may be dark or light, anywhere, on uneven or ruled
// paper, in a box or on transparency. A blank picture is an error.
func Digit(p image.Image, width, height int) (*image.Gray, error) {
	ink, err := picture.Ink(p)
	if err != nil {
		return nil, err
	}
	return picture.MNISTFraming(width, height).Frame(ink, width, height)
}

// Thumbnail is [Digit] for data that is not handwriting: the whole picture at width×height, with a dark background.
func Thumbnail(p image.Image, width, height int) (*image.Gray, error) {
	thumbnail, err := picture.WholeUnlessBlank(p, image.Pt(width, height))
	if err != nil {
		return nil, err
	}
	im := Images{Width: width, Height: height, Pixels: thumbnail.Pix}
	var margin, light int
	for at, pixel := range im.Pixels {
		if im.isOnEdge(at) {
			margin++
			light += int(pixel / 128)
		}
	}
	if 2*light > margin {
		im.remap(255, -255, 0, 255)
	}
	return thumbnail, nil
}

// Prepare brings a picture to the form of the training images. For handwriting it gives one for each character,
// from left to right, and otherwise one.
func (f Format) Prepare(p image.Image) (Images, error) {
	im := Images{Width: f.Width, Height: f.Height, Scale: Scale{Clip: f.Scale.Clip}}
	inks := make([]*image.Gray, 1)
	var err error
	switch {
	case f.Table:
		err = errors.New("the model was trained on a table, and takes no pictures")
	case f.Handwriting:
		inks, err = picture.Characters(p)
	case f.isFramed && p.Bounds().Size() != image.Pt(f.Width, f.Height):
		inks[0], err = picture.Figure(p)
	default:
		return f.prepareWhole(p, im)
	}
	if err != nil {
		return Images{}, err
	}
	for _, ink := range inks {
		framed, err := f.framing.Frame(ink, f.Width, f.Height)
		if err != nil {
			return Images{}, err
		}
		im.Pixels = append(im.Pixels, framed.Pix...)
	}
	return im, nil
}

func (f Format) prepareWhole(p image.Image, im Images) (Images, error) {
	if f.unrecorded {
		thumbnail, err := Thumbnail(p, f.Width, f.Height)
		if err == nil {
			im.Pixels = thumbnail.Pix
		}
		return im, err
	}
	grey, err := picture.WholeUnlessBlank(p, image.Pt(f.Width, f.Height))
	if err != nil {
		return Images{}, err
	}
	im.Pixels = grey.Pix
	im.Scale = f.Scale
	units := f.scaleEnds()
	if whole, ok := convention(units); ok {
		units = whole
	}
	im.remap(0, 255, units.low, units.span())
	silent := conversion{Format: f, im: &im, owner: "the model", notify: func(string) {}}
	silent.matchPaper()
	return im, nil
}
