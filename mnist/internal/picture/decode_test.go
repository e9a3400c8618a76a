package picture

import (
	"bytes"
	"image"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"testing"
)

func write(t *testing.T, contents []byte) string {
	path := filepath.Join(t.TempDir(), "picture")
	if err := os.WriteFile(path, contents, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// marked is a black 32×16 JPEG with a white top left corner, and with the given segment.
func marked(t testing.TB, marker byte, segment string) []byte {
	grey := image.NewGray(image.Rect(0, 0, 32, 16))
	eachPixel(grey, func(x, y int, v *uint8) {
		if x < 8 && y < 8 {
			*v = 255
		}
	})
	var file bytes.Buffer
	if err := jpeg.Encode(&file, grey, nil); err != nil {
		t.Fatal(err)
	}
	start := append([]byte{0xff, 0xd8, 0xff, marker, 0, byte(len(segment) + 2)}, segment...)
	return append(start, file.Bytes()[2:]...)
}

// exif has an orientation, and then one more entry of 12 bytes.
func exif(orientation byte, entry string) string {
	return "Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x02\x01\x12\x00\x03\x00\x00\x00\x01\x00" +
		string(orientation) + "\x00\x00" + entry + "\x00\x00\x00\x00"
}

const (
	emptyComment = "\x92\x86\x00\x07\x00\x00\x00\x00\x00\x00\x00\x00"
	stalePointer = "\x87\x69\x00\x04\x00\x00\x00\x01\x00\xff\xff\x00"
)

func TestPicturesAreTurnedWhateverElseTheirMetadataHas(t *testing.T) {
	for _, c := range []struct {
		marker  byte
		segment string
		white   image.Point // the middle of the white corner
	}{
		{0xe1, exif(1, emptyComment), image.Pt(4, 4)},
		{0xe1, exif(2, emptyComment), image.Pt(28, 4)},
		{0xe1, exif(3, emptyComment), image.Pt(28, 12)},
		{0xe1, exif(4, emptyComment), image.Pt(4, 12)},
		{0xe1, exif(5, stalePointer), image.Pt(4, 4)},
		{0xe1, exif(6, stalePointer), image.Pt(12, 4)},
		{0xe1, exif(7, stalePointer), image.Pt(12, 28)},
		{0xe1, exif(8, stalePointer), image.Pt(4, 28)},
		{0xe1, exif(9, stalePointer), image.Pt(4, 4)},
		{0xe1, "Exif\x00\x00MM", image.Pt(4, 4)},
		{0xe2, "ICC_PROFILE\x00\x01\x01short", image.Pt(4, 4)},
	} {
		path := write(t, marked(t, c.marker, c.segment))
		picture, err := Read(path)
		if err != nil {
			t.Fatalf("%q: %v", c.segment, err)
		}
		size, err := Size(path)
		if err != nil || size != picture.Bounds().Size() || flatten(picture).GrayAt(c.white.X, c.white.Y).Y < 200 {
			t.Errorf("%q: the picture is %v, and not white at %v; %v", c.segment, size, c.white, err)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(marked(f, 0xe1, exif(6, stalePointer)))
	var file bytes.Buffer
	if err := png.Encode(&file, image.NewNRGBA(image.Rect(0, 0, 3, 5))); err != nil {
		f.Fatal(err)
	}
	f.Add(file.Bytes())
	f.Fuzz(func(t *testing.T, contents []byte) {
		path := write(t, contents)
		if size, err := Size(path); err != nil || size.X*size.Y > 1<<14 {
			return
		}
		if picture, err := Read(path); err == nil {
			checkCharacters(t, picture)
		}
	})
}

// FuzzInk takes any pixels for a picture.
func FuzzInk(f *testing.F) {
	f.Add([]byte{0}, uint8(0))
	f.Add(bytes.Repeat([]byte{0, 0, 255, 0, 0}, 90), uint8(14))
	f.Add(bytes.Repeat([]byte("  ####  ##~~~~~~~~~~~"), 60), uint8(41))
	f.Fuzz(func(t *testing.T, pixels []byte, lastColumn uint8) {
		width := int(lastColumn) + 1
		checkCharacters(t, &image.Gray{Pix: pixels, Stride: width, Rect: image.Rect(0, 0, width, len(pixels)/width)})
	})
}

func checkCharacters(t *testing.T, picture image.Image) {
	inks, err := Characters(picture)
	if (err == nil) != (len(inks) > 0) {
		t.Fatalf("got %d characters and %v", len(inks), err)
	}
	for _, ink := range inks {
		if framed, err := MNISTFraming(28, 28).Frame(ink, 28, 28); err == nil && len(framed.Pix) != 784 {
			t.Errorf("a character has %d pixels", len(framed.Pix))
		}
	}
}
