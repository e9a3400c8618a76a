package mnist

import (
	"fmt"
	"slices"

	"github.com/quern/quern/kernels"
)

// conform brings images that have just been read to f's size, units and polarity, or says why it cannot.
// owner is whose format it is, for the messages.
func (f Format) conform(im *Images, owner string, notify func(string)) error {
	isFlat := f.Height == 1 || im.Height == 1
	switch {
	case im.inputs() == f.Width*f.Height && (isFlat || im.Width == f.Width):
	case im.Height == 1:
		return fmt.Errorf("the rows have %d values, but %s has %s", im.inputs(), owner, f.shape())
	default:
		return fmt.Errorf("the images are %d×%d, but %s has %s", im.Width, im.Height, owner, f.shape())
	}
	im.Width, im.Height = f.Width, f.Height
	c := conversion{f, im, owner, notify}
	switch {
	case f.unknown:
		if !f.Scale.isPlain() {
			notify(owner + " has no record of its data, so the scale is taken from this data")
		}
		return nil
	case f.unrecorded:
		return c.toBytes()
	case f.low == nil:
		return nil
	case f.Table:
		return c.checkColumns()
	}
	if err := c.matchUnits(); err != nil {
		return err
	}
	c.matchPaper()
	return nil
}

type conversion struct {
	Format
	im     *Images
	owner  string
	notify func(string)
}

// convention returns the range that images are commonly saved in, if these values are clearly in one.
func convention(r interval) (whole interval, ok bool) {
	const slack = 1.05
	switch {
	case r.low >= 1-slack && r.high > 0.5 && r.high <= slack:
		return interval{0, 1}, true
	case r.low >= -slack && r.low < -0.9 && r.high > 0 && r.high <= slack:
		return interval{-1, 1}, true
	case r.low >= 255*(1-slack) && r.high > 127 && r.high <= 255*slack:
		return interval{0, 255}, true
	}
	return interval{}, false
}

// scaleEnds returns the values of images that the scale takes to 0 and 1, the lower first.
func (f Format) scaleEnds() interval {
	offset, span := f.Scale.at(0)
	return interval{min(offset, offset+span), max(offset, offset+span)}
}

func (c conversion) matchUnits() error {
	own := c.im.look().usual
	wanted := c.scaleEnds()
	from, isKnown := convention(own)
	to, ok := convention(wanted)
	if isKnown && ok && from != to {
		c.im.remap(from.low, from.span(), to.low, to.span())
		c.notify(fmt.Sprintf("the values run from %v, and are brought to %s's %v", from, c.owner, to))
		return nil
	}
	// New images may be somewhat stronger than all before, or faint, or blank.
	span := wanted.span()
	isFaint := own.span() > 0 && own.span() < span/8
	if own.low < wanted.low-span || own.high > wanted.high+3*span || own.low > wanted.high+span/4 || isFaint {
		return fmt.Errorf("the values run from %v, but %s's from %v; give both the same units", own, c.owner, wanted)
	}
	return nil
}

func (c conversion) matchPaper() {
	if !c.hasPaper {
		return
	}
	own := c.im.look()
	offset, span := c.Scale.at(0)
	level := (own.paper - offset) / span
	if !own.hasPaper || max(level, -level) <= 1.0/8 {
		return
	}
	ownOffset, ownSpan := own.scale()
	c.im.remap(ownOffset, ownSpan, offset, span)
	if ownSpan < 0 != (span < 0) {
		c.notify(fmt.Sprintf("the images are %s, and are inverted to be like %s's", inkOnPaper(ownSpan), c.owner))
	} else {
		c.notify(fmt.Sprintf("the paper and ink are %v, and are brought to %s's %v", own.usual, c.owner, c.scaleEnds()))
	}
}

// remap changes the values so that one offset and span become another. Bytes stay bytes if they are only inverted.
func (im *Images) remap(offset, span, newOffset, newSpan float32) {
	gain := newSpan / span
	if im.Values == nil && gain == -1 && offset+newOffset == 255 {
		for i, pixel := range im.Pixels {
			im.Pixels[i] = 255 - pixel
		}
		return
	}
	if im.Values == nil {
		im.Values = make([]float32, len(im.Pixels))
		kernels.Widen(im.Values, im.Pixels, 1)
		im.Pixels = nil
	}
	for i, v := range im.Values {
		im.Values[i] = (v-offset)*gain + newOffset
	}
}

// checkColumns names a column that seems to be in other units. It is an error if half are, and the training rows were
// enough to know the ranges. A few may be, as a date is in a later file.
func (c conversion) checkColumns() error {
	const enoughRows = 30
	samples := make([][]float32, c.Width)
	c.im.eachSampled(sampled, func(values []float32) {
		for i, v := range values {
			samples[i] = append(samples[i], v)
		}
	})
	var varying, foreign int
	var message string
	for i, values := range samples {
		wanted := interval{c.low[i], c.high[i]}
		if wanted.span() == 0 {
			continue
		}
		varying++
		if !isForeign(values, wanted) {
			continue
		}
		foreign++
		if message == "" {
			own := extentOf(values)
			message = fmt.Sprintf("%s runs from %v, but %s's from %v", c.columnName(i), own, c.owner, wanted)
		}
	}
	if foreign > 0 && 2*foreign >= varying && c.trainedOn.Rows >= enoughRows {
		return fmt.Errorf("%s; give both the same units, in which %d of the %d columns differ",
			message, foreign, c.Width)
	}
	if foreign > 0 {
		c.notify(message + "; check that both have the same units")
	}
	return nil
}

// isForeign reports whether a quarter of the values are far outside a range, or many cover next to none of it.
func isForeign(values []float32, wanted interval) bool {
	const many = 10
	slices.Sort(values)
	lower, upper := values[len(values)/4], values[len(values)-1-len(values)/4]
	isShrunk := len(values) >= many && lower < upper && extentOf(values).span() < wanted.span()/100
	return lower < wanted.low-wanted.span()/2 || upper > wanted.high+wanted.span()/2 || isShrunk
}

func (f Format) columnName(input int) string {
	if f.columns != nil {
		return fmt.Sprintf("the column %.40q", f.columns[input])
	}
	return fmt.Sprint("input ", input+1)
}

// toBytes reads data for a model that has no record of its own. Such a model learnt from bytes.
func (c conversion) toBytes() error {
	usual, _ := convention(c.im.look().usual)
	all := c.im.extent()
	switch {
	case all.low < 0 || all.high > 255 || usual.high == 1 && c.im.Values != nil && c.Height > 1:
		if err := c.matchUnits(); err != nil {
			return err
		}
	case all.high > 0 && all.high <= 1:
		c.notify(fmt.Sprintf("the values run from 0 to 1, and are brought to %s's 0 to 255", c.owner))
	case all.high > 0 && all.high < 128:
		c.notify(fmt.Sprintf(
			"the values run from %v; %s has no record of its own, and takes them as pixels from 0 to 255",
			all, c.owner))
	}
	c.im.roundToBytes()
	if own := c.im.look(); own.paper > own.usual.low+own.usual.span()/2 {
		c.matchPaper()
	}
	return nil
}

// roundToBytes is how format version 1 saw values: from 0 to 255, or from 0 to 1 if none is larger.
func (im *Images) roundToBytes() {
	gain := float32(1)
	if im.extent().high <= 1 {
		gain = 255
	}
	if im.Values != nil {
		im.Pixels = make([]byte, len(im.Values))
		toLevels(im.Pixels, im.Values, 0, gain)
	} else if gain != 1 {
		toLevels(im.Pixels, im.Pixels, 0, gain)
	}
	im.Values = nil
}
