package cli

import (
	"errors"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/quern/quern/mnist"
)

// show draws an image in characters, beside the results unless a program is to read those.
func (p *predictor) show(images mnist.Images) {
	const shades = " .:-=+*#%@"
	var art strings.Builder
	for at, pixel := range images.Image(0) {
		shade := string(shades[int(pixel)*len(shades)/256])
		art.WriteString(shade + shade)
		if (at+1)%images.Width == 0 {
			art.WriteByte('\n')
		}
	}
	if p.csv || p.out.json {
		fmt.Fprint(os.Stderr, art.String())
	} else {
		fmt.Print(art.String())
	}
}

// saveSeen writes the network's input under a name that no file has yet.
func saveSeen(folder string, answer prediction, images mnist.Images) (string, error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return "", err
	}
	stem := filepath.Join(folder, strings.TrimSuffix(filepath.Base(answer.File), filepath.Ext(answer.File)))
	if answer.Index != nil {
		stem += fmt.Sprint("-", *answer.Index)
	}
	for number := 1; ; number++ {
		path := stem + ".seen.png"
		if number > 1 {
			path = fmt.Sprintf("%s.seen-%d.png", stem, number)
		}
		file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o666)
		if errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return "", err
		}
		grey := &image.Gray{
			Pix:    images.Image(0),
			Stride: images.Width,
			Rect:   image.Rect(0, 0, images.Width, images.Height),
		}
		return path, errors.Join(png.Encode(file, grey), file.Close())
	}
}
