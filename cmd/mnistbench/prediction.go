package main

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/quern/quern/mnist"
)

type prediction struct {
	Event       string  `json:"event"`
	File        string  `json:"file"`
	Index       *int    `json:"index,omitempty"`
	Label       label   `json:"label"`
	Name        string  `json:"name,omitempty"`
	Probability float32 `json:"probability"`
	TrueLabel   label   `json:"true_label,omitempty"`
	TrueName    string  `json:"true_name,omitempty"`
	Seen        string  `json:"image,omitempty"`
}

// A label is a number in JSON if it reads as one.
type label string

func (l label) MarshalJSON() ([]byte, error) {
	if number, err := strconv.Atoi(string(l)); err == nil {
		return json.Marshal(number)
	}
	return json.Marshal(string(l))
}

func (p *predictor) print(answer prediction) {
	name := answer.File
	index := ""
	if answer.Index != nil {
		index = strconv.Itoa(*answer.Index)
		name += " #" + index
	}
	if p.csv {
		p.printCSV(answer, index)
		return
	}
	class := cmp.Or(answer.Name, string(answer.Label))
	text := fmt.Sprintf("%s: %s (probability %.4f)", name, class, answer.Probability)
	if answer.TrueLabel != "" {
		text += ", labelled " + cmp.Or(answer.TrueName, string(answer.TrueLabel))
	}
	report(p.out, answer, text)
}

func (p *predictor) printCSV(answer prediction, index string) {
	header := []string{"file", "index", "label", "probability"}
	row := []string{asText(answer.File), index, asText(string(answer.Label)), fmt.Sprintf("%.4f", answer.Probability)}
	if p.model.ClassNames != nil {
		header = append(header, "name")
		row = append(row, asText(answer.Name))
	}
	rows := [][]string{header, row}
	if p.hasHeader {
		rows = rows[1:]
	}
	p.hasHeader = true
	p.out.err = cmp.Or(p.out.err, csv.NewWriter(os.Stdout).WriteAll(rows))
}

// asText keeps a spreadsheet from running a cell as a formula.
func asText(cell string) string {
	startsLikeFormula := strings.IndexAny(strings.TrimLeft(cell, " "), "=+-@\t\r") == 0
	if _, err := strconv.Atoi(cell); err != nil && startsLikeFormula {
		return "'" + cell
	}
	return cell
}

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
