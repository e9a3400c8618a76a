package picture

import (
	"image"
	"math"
	"slices"
)

const (
	// steepest is the slope, about 9°, up to which a line counts as level or upright.
	steepest = 0.16
	// leeway is how many pixels a line's middle may stray from straight.
	leeway = 1.5
)

// A line is thin, straight and unbroken. Its coordinates are those of the scan that runs along it.
type line struct {
	turned        bool
	offset, slope float64
	from, to      int
	thickness     int
	level         uint8 // of its ink
}

func (l line) y(x int) float64 { return l.offset + l.slope*float64(x) }

func (l line) length() int { return l.to - l.from }

// A crossing is a short run of ink across a scan, as a line along the scan makes in each column.
type crossing struct {
	x         int
	y         float64
	thickness int
	level     uint8
}

// findLines returns the lines in an area that run along at least half of it.
func (s *sheet) findLines(area image.Rectangle, least uint8) (lines []line) {
	thickest := max(3, min(area.Dx(), area.Dy())/12)
	for _, along := range bothWays(s.ink) {
		own := along.own(area)
		votes := newBallot(own, findCrossings(along, own, least, thickest))
		for voters := votes.takeWinner(); voters != nil; voters = votes.takeWinner() {
			l := fit(voters)
			l.turned = along.turned
			l.from, l.to = s.unbrokenStretch(l, own, least)
			if 2*l.length() >= own.Dx() && 5*len(voters) >= l.length() && l.length() >= 8*l.thickness {
				lines = append(lines, l)
			}
		}
	}
	return lines
}

func findCrossings(s scan, area image.Rectangle, least uint8, thickest int) (crossings []crossing) {
	for x := area.Min.X; x < area.Max.X; x++ {
		for y := area.Min.Y; y < area.Max.Y; y++ {
			start := y
			var level uint8
			for ; y < area.Max.Y && s.at(x, y) >= least; y++ {
				level = max(level, s.at(x, y))
			}
			if y > start && y-start <= thickest {
				crossings = append(crossings, crossing{x, float64(start+y-1) / 2, y - start, level})
			}
		}
	}
	return crossings
}

// A ballot is a Hough transform: each crossing votes, at every slope, for the offset of the line through it.
type ballot struct {
	area      image.Rectangle
	crossings []crossing
	slopes    []float64
	votes     [][]int // by slope and offset
}

func newBallot(area image.Rectangle, crossings []crossing) *ballot {
	b := &ballot{area: area, crossings: crossings}
	steps := int(steepest * float64(area.Dx()) / leeway)
	for step := -steps; step <= steps; step++ {
		b.slopes = append(b.slopes, float64(step)*leeway/float64(area.Dx()))
		b.votes = append(b.votes, make([]int, area.Dy()+2*b.margin()))
	}
	for _, c := range crossings {
		b.vote(c, 1)
	}
	return b
}

func (b *ballot) margin() int { return int(steepest*float64(b.area.Dx())/2) + 3 }

func (b *ballot) offset(c crossing, slope float64) int {
	fromMiddle := float64(c.x-b.area.Min.X) - float64(b.area.Dx())/2
	return int(c.y - float64(b.area.Min.Y) - slope*fromMiddle + float64(b.margin()) + 0.5)
}

func (b *ballot) vote(c crossing, weight int) {
	for i, slope := range b.slopes {
		b.votes[i][b.offset(c, slope)] += weight
	}
}

// takeWinner removes and returns the crossings of the best line, or nil once none has a quarter of the columns.
func (b *ballot) takeWinner() (voters []crossing) {
	var most, bestOffset int
	var bestSlope float64
	for i, votes := range b.votes {
		for offset := 1; offset < len(votes)-1; offset++ {
			// The middle counts twice, so that the closest fit wins.
			if sum := votes[offset-1] + 2*votes[offset] + votes[offset+1]; sum > most {
				most = sum
				bestOffset, bestSlope = offset, b.slopes[i]
			}
		}
	}
	b.crossings = slices.DeleteFunc(b.crossings, func(c crossing) bool {
		offset := b.offset(c, bestSlope)
		isVoter := offset >= bestOffset-1 && offset <= bestOffset+1
		if isVoter {
			voters = append(voters, c)
			b.vote(c, -1)
		}
		return isVoter
	})
	if len(voters) < max(4, b.area.Dx()/4) {
		return nil
	}
	return voters
}

// fit returns the least-squares line through crossings, with their usual thickness and level.
// It leaves out the thick ones, where a stroke lies along the line.
func fit(crossings []crossing) line {
	var all, thicknesses, levels histogram
	for _, c := range crossings {
		all[min(c.thickness, 255)]++
	}
	thickest := all.quantile(0.25) + 1
	crossings = slices.DeleteFunc(slices.Clone(crossings), func(c crossing) bool { return c.thickness > thickest })
	var meanX, meanY, xx, xy float64
	for _, c := range crossings {
		meanX += float64(c.x) / float64(len(crossings))
		meanY += c.y / float64(len(crossings))
		thicknesses[min(c.thickness, 255)]++
		levels[c.level]++
	}
	for _, c := range crossings {
		dx := float64(c.x) - meanX
		xx += dx * dx
		xy += dx * (c.y - meanY)
	}
	slope := xy / max(xx, 1)
	return line{
		offset:    meanY - slope*meanX,
		slope:     slope,
		thickness: thicknesses.quantile(0.7),
		level:     uint8(levels.quantile(0.6)),
	}
}

// unbrokenStretch returns the longest stretch in which a line has ink, or has left the sheet or the picture.
func (s *sheet) unbrokenStretch(l line, area image.Rectangle, least uint8) (from, to int) {
	ink := scan{s.ink, l.turned}
	start := 0
	last := math.MinInt / 2
	for x := area.Min.X; x < area.Max.X; x++ {
		y := int(math.Round(l.y(x)))
		p := ink.own(image.Rect(x, y, x+1, y+1)).Min
		if max(ink.at(x, y-1), ink.at(x, y), ink.at(x, y+1)) < least/2 && !s.isOffPaper(p.X, p.Y) {
			continue
		}
		if x-last > 1+area.Dx()/60 {
			start = x
		}
		last = x
		if x+1-start > to-from {
			from, to = start, x+1
		}
	}
	return from, to
}

// endsFreely reports whether a line stops at both ends, and does not turn a corner there.
func (l line) endsFreely(ink *image.Gray, least uint8) bool {
	s := scan{ink, l.turned}
	reach := 2*l.thickness + 3
	for _, end := range []int{l.from, l.to - 1} {
		y := int(math.Round(l.y(end)))
		for x := end - reach; x <= end+reach; x++ {
			if max(s.at(x, y-l.thickness-2), s.at(x, y+l.thickness+2)) >= least {
				return false
			}
		}
	}
	return true
}

// erase removes a line, but not what is darker than it, nor the strokes that cross it.
func (l line) erase(ink *image.Gray) {
	type change struct {
		x, y int
		kept uint8
	}
	var changes []change // made afterwards, so that none affects another
	s := scan{ink, l.turned}
	half := float64(l.thickness)/2 + 0.6
	for x := l.from; x < l.to; x++ {
		top := int(math.Ceil(l.y(x) - half))
		bottom := int(math.Floor(l.y(x) + half))
		for y := top; y <= bottom; y++ {
			if v := s.at(x, y); v > 0 && int(v) <= int(l.level)*5/4+faintestInk/2 {
				kept := min(v, bridge(s, x, y, top-1, bottom+1))
				changes = append(changes, change{x, y, kept})
			}
		}
	}
	for _, c := range changes {
		s.set(c.x, c.y, c.kept)
	}
}

// bridge returns the ink of the strongest stroke that runs through a pixel, at any slant, from the row above to the
// row below.
func bridge(s scan, x, y, above, below int) (ink uint8) {
	for lean := -4; lean <= 4; lean++ { // in halves
		from := s.at(x+int(math.Round(float64(lean*(y-above))/2)), above)
		to := s.at(x-int(math.Round(float64(lean*(below-y))/2)), below)
		ink = max(ink, min(from, to))
	}
	return ink
}
