package picture

import (
	"errors"
	"image"
)

const (
	// faintestInk is the least contrast that is not taken for a blank page, in grey levels.
	faintestInk = 16
	// workingSide is the size at which ink is looked for.
	workingSide = 640
)

var errBlank = errors.New("the picture is blank")

// Characters returns the ink of each character in a picture, from left to right: light on black, and cropped.
func Characters(picture image.Image) ([]*image.Gray, error) {
	found, err := findWriting(picture)
	if err != nil {
		return nil, err
	}
	var inks []*image.Gray
	for _, character := range found.characters {
		inks = append(inks, found.cut(character))
	}
	return inks, nil
}

// Ink is [Characters] with all of them taken as one.
func Ink(picture image.Image) (*image.Gray, error) {
	found, err := findWriting(picture)
	if err != nil {
		return nil, err
	}
	return found.cut(join(found.characters...)), nil
}

// A writing is the characters in a picture, with the ink that they are made of.
type writing struct {
	ink        *image.Gray
	characters []mark
}

func findWriting(picture image.Image) (found writing, err error) {
	if picture.Bounds().Empty() {
		return writing{}, errBlank
	}
	for _, plane := range planesToTry(picture) {
		if found, err = look(planeOf(picture, plane)); err == nil {
			break
		}
	}
	return found, err
}

// look finds the writing in a grey image. Small writing in a large one gets a second, closer look.
func look(grey *image.Gray) (writing, error) {
	small, scale := atWorkingSize(grey)
	dark := inkIsDark(small)
	found, err := read(withDarkInk(small, dark), nil)
	if err == nil && !dark && heaviest(found.characters).isSlab() {
		dark = true // that was the sheet itself, on a darker ground
		found, err = read(small, nil)
	}
	if err != nil {
		return writing{}, err
	}
	all := join(found.characters...)
	if scale == 1 || all.bounds.Dy() >= workingSide/8 || all.bounds.Dx() >= workingSide/2 {
		return found, nil
	}
	around := all.bounds.Inset(-all.bounds.Dy() - 4).Intersect(small.Rect)
	enlarge := func(p image.Point) image.Point { return image.Pt(int(float64(p.X)/scale), int(float64(p.Y)/scale)) }
	enlarged := image.Rectangle{enlarge(around.Min), enlarge(around.Max)}.Intersect(grey.Rect)
	closer, _ := atWorkingSize(crop(grey, enlarged))
	within := resizeTo(all.halo(around, 2), closer.Rect.Size())
	if better, err := read(withDarkInk(closer, dark), within); err == nil {
		return better, nil
	}
	return found, nil
}

func withDarkInk(grey *image.Gray, isDark bool) *image.Gray {
	if isDark {
		return grey
	}
	return invert(clone(grey))
}

func atWorkingSize(grey *image.Gray) (small *image.Gray, scale float64) {
	scale = min(1, workingSide/float64(longerSide(grey.Rect)))
	return resize(grey, scale), scale
}

// read finds dark writing. If within is set, the writing is known to lie where that is light.
func read(grey, within *image.Gray) (writing, error) {
	s := lift(grey, paperBehind(grey))
	hasLines := s.eraseLines()
	if within != nil {
		s.keepWithin(within)
	}
	found, err := s.writing()
	if within == nil && !hasLines && s.isCroppedTight(found) {
		// Strokes along the edge have passed for shadows. Without erosion, none does.
		s = lift(grey, dilate(clone(grey), longerSide(grey.Rect)/3+1))
		return s.writing()
	}
	return found, err
}

// cut returns one character's ink, with the faint rim that its marks leave out.
func (w writing) cut(character mark) *image.Gray {
	ink := crop(w.ink, character.bounds)
	halo := character.halo(character.bounds, 1+longerSide(character.bounds)/20)
	eachPixel(ink, func(x, y int, v *uint8) { *v &= halo.GrayAt(x, y).Y })
	return ink
}
