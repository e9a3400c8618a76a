package report

import (
	"bytes"
	"encoding/base64"
	"html/template"
	"image"
	"image/png"
)

// galleryPixels bounds the time and space that large images take.
const galleryPixels = 1 << 20

// A Gallery is a titled set of small grey pictures.
type Gallery struct {
	Title, Note   string
	Width, Height int
	Pictures      []Picture

	pixels  int
	encoder *png.Encoder
}

// A Picture is one or more images, one above another.
type Picture struct {
	Caption string
	image   *image.Gray
	encoder *png.Encoder
}

// Add appends a picture of the images, with values from black to white.
func (g *Gallery) Add(caption string, black, white float32, images ...[]float32) {
	g.pixels += g.Width * g.Height * len(images)
	if g.pixels > galleryPixels {
		return
	}
	grey := greyOf(g.Width, black, white, images)
	if g.encoder == nil {
		g.encoder = &png.Encoder{CompressionLevel: png.NoCompression, BufferPool: new(oneBuffer)}
	}
	g.Pictures = append(g.Pictures, Picture{caption, grey, g.encoder})
}

// greyOf puts images of one size above each other.
func greyOf(width int, black, white float32, images [][]float32) *image.Gray {
	grey := image.NewGray(image.Rect(0, 0, width, len(images[0])/width*len(images)))
	for i, values := range images {
		for at, value := range values {
			brightness := min(max((value-black)/(white-black), 0), 1)
			grey.Pix[i*len(values)+at] = uint8(255*brightness + 0.5)
		}
	}
	return grey
}

// URL returns the picture as a data URL.
func (p Picture) URL() (template.URL, error) {
	var file bytes.Buffer
	err := p.encoder.Encode(&file, p.image)
	return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(file.Bytes())), err
}

// oneBuffer spares each small picture the cost of a new compressor.
type oneBuffer struct{ buffer *png.EncoderBuffer }

func (b *oneBuffer) Get() *png.EncoderBuffer       { return b.buffer }
func (b *oneBuffer) Put(buffer *png.EncoderBuffer) { b.buffer = buffer }
