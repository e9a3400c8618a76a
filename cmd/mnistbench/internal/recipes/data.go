package recipes

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"

	"github.com/quern/quern/cmd/mnistbench/internal/trained"
	"github.com/quern/quern/mlp"
	"github.com/quern/quern/mnist"
)

// takeData splits and scales the set, fits the settings to it, and returns its fingerprint.
// saved is the journal of the run being resumed, or nil.
func (r *run) takeData(set *mnist.Set, saved *journal) (identity string, err error) {
	if err := r.checkTrainable(set); err != nil {
		return "", err
	}
	isVersion1 := saved != nil && saved.Meta["input_span"] == ""
	if isVersion1 {
		if err := readAsVersion1(set, saved); err != nil {
			return "", err
		}
	}
	identity = fingerprint(set)
	all := set.Train.Len() + set.Test.Len()
	isOnePart := set.Test.Len() == 0
	set.HoldOut()
	if isVersion1 {
		saved.Meta = version1Meta(set)
	}
	r.model.PixelScale = float32(r.PixelScale)
	r.model.Data = trained.TestData(set.Name)
	if r.model.Format, err = r.chooseFormat(set, saved, identity); err != nil {
		return "", err
	}
	set.Use(r.model.Format)
	r.train, r.test = set.Train, set.Test

	if isOnePart {
		r.Notice(fmt.Sprintf("%s: %d examples, %v", set.Name, all, r.model.Format))
		r.Notice(fmt.Sprintf("there is no labelled test part, so a sixth is held out: %d of %d %ss",
			r.test.Len(), all, r.model.Example()))
	} else {
		r.Notice(fmt.Sprintf("%s: %d training and %d test examples, %v",
			set.Name, r.train.Len(), r.test.Len(), r.model.Format))
	}
	if r.Descent != nil {
		err = r.fitDescent()
	}
	return identity, err
}

func (r *run) checkTrainable(set *mnist.Set) error {
	const fewest = 3 // to train, validate and test
	classifies := r.Descent != nil || r.Recipe == "dbn"
	switch {
	case set.Train.Len() < fewest:
		return fmt.Errorf("%d examples are too few to train on", set.Train.Len())
	case classifies && set.Train.Labels == nil:
		return trained.ErrNoLabels
	case classifies && len(set.Classes) < 2:
		return errors.New("all its examples have the same label; " +
			"if that is the wrong column of a CSV file, give --label")
	}
	return nil
}

// chooseFormat keeps a resumed run's own, so that it goes on with the scale that it began with.
func (r *run) chooseFormat(set *mnist.Set, saved *journal, identity string) (mnist.Format, error) {
	switch {
	case saved != nil && saved.Settings["data"] == identity:
		return mnist.ParseFormat(saved.Meta, set.Train.Width*set.Train.Height, len(set.Classes))
	case r.Pretraining != nil && (r.Origin == nil || r.Origin.Network.Kind == mlp.Autoencoder):
		return set.Format().Bounded(), nil
	}
	return set.Format(), nil
}

const fingerprintMark = "with CRC"

// fingerprint identifies data by its contents, so that it may move or change its format.
func fingerprint(set *mnist.Set) string {
	sum := crc32.NewIEEE()
	add := func(data []byte) { _, _ = sum.Write(data) } // a hash takes all
	add(fmt.Appendf(nil, "%q", set.Classes))
	for _, images := range []mnist.Images{set.Train, set.Test} {
		add(images.Pixels)
		var encoded []byte
		for some := range slices.Chunk(images.Values, 1<<14) {
			encoded, _ = binary.Append(encoded[:0], binary.LittleEndian, some) // float32 has a fixed size
			add(encoded)
		}
		encoded = encoded[:0]
		for _, label := range images.Labels {
			encoded = binary.LittleEndian.AppendUint16(encoded, uint16(label))
		}
		add(encoded)
	}
	return fmt.Sprintf("%d+%d images of %d×%d %s %08x",
		set.Train.Len(), set.Test.Len(), set.Train.Width, set.Train.Height, fingerprintMark, sum.Sum32())
}

// readAsVersion1 gives a set the bytes and the shape that a run in format version 1 saw in the same files.
// Other data is left to be refused by its fingerprint.
func readAsVersion1(set *mnist.Set, saved *journal) error {
	var train, test, width, height int
	_, err := fmt.Sscanf(saved.Settings["data"], "%d+%d images of %d×%d", &train, &test, &width, &height)
	if err != nil {
		return fmt.Errorf("the checkpoint does not describe its data: %w", err)
	}
	inputs := set.Train.Width * set.Train.Height
	if width*height != inputs {
		return nil
	}
	meta := map[string]string{
		"image_width":  strconv.Itoa(width),
		"image_height": strconv.Itoa(height),
		"handwriting":  "false",
	}
	format, err := mnist.ParseFormat(meta, inputs, 0)
	if err == nil {
		set.Use(format)
	}
	return err
}

// version1Meta returns what such a run's model says of its data.
func version1Meta(set *mnist.Set) map[string]string {
	plain := set.Train
	plain.Scale = mnist.Scale{}
	labels, _ := json.Marshal(append([]string{}, set.Classes...)) // any strings can be encoded
	return map[string]string{
		"image_width":  strconv.Itoa(plain.Width),
		"image_height": strconv.Itoa(plain.Height),
		"labels":       string(labels),
		"handwriting":  strconv.FormatBool(plain.Strokes()),
	}
}
