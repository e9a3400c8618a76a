package report

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"

	"golang.org/x/image/draw"

	"github.com/quern/quern/kernels"
)

// SheetMark is near the start of each file that [Sheet] makes.
const SheetMark = "tEXtSoftware\x00Quern"

// Sheet returns a PNG file with a grid of images whose values run from 0 to 1. Each cell has one row
// of every matrix, one above another. Small images are enlarged by a whole factor.
func Sheet(width, height int, stacked ...kernels.Matrix[float32]) ([]byte, error) {
	const legible, gap = 56, 4
	zoom := max(1, legible/max(width, height))
	cell := image.Pt(width, height*len(stacked)).Mul(zoom)
	pitch := cell.Add(image.Pt(gap, gap))
	count := stacked[0].Rows
	across := min(count, int(math.Ceil(math.Sqrt(float64(count)*float64(cell.Y)/float64(cell.X)))))
	down := (count + across - 1) / across
	sheet := image.NewGray(image.Rect(0, 0, across*pitch.X+gap, down*pitch.Y+gap))
	draw.Draw(sheet, sheet.Rect, image.NewUniform(color.Gray{Y: 128}), image.Point{}, draw.Src)
	for i := range count {
		var images [][]float32
		for _, m := range stacked {
			images = append(images, m.Row(i))
		}
		grey := greyOf(width, 0, 1, images)
		corner := image.Pt(i%across*pitch.X+gap, i/across*pitch.Y+gap)
		draw.NearestNeighbor.Scale(sheet, image.Rectangle{Max: cell}.Add(corner), grey, grey.Rect, draw.Src, nil)
	}
	var file bytes.Buffer
	err := png.Encode(&file, sheet)
	return withMark(file.Bytes()), err
}

// withMark puts a chunk of text after the PNG's header, for which package png has no way.
func withMark(file []byte) []byte {
	const header, typeName = 33, 4
	chunk := binary.BigEndian.AppendUint32(nil, uint32(len(SheetMark)-typeName))
	chunk = append(chunk, SheetMark...)
	chunk = binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE([]byte(SheetMark)))
	return slices.Insert(file, min(header, len(file)), chunk...)
}
