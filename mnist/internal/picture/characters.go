package picture

import (
	"cmp"
	"image"
	"math"
	"slices"
)

const (
	// mostMarks bounds the work on a picture that is full of specks.
	mostMarks = 128
	// speck is how many times lighter than the heaviest mark one may be before it is dirt.
	speck = 25
)

// withoutSurrounds returns the heaviest marks, apart from those that frame, underline or border the writing.
func withoutSurrounds(marks []mark, whole image.Rectangle) []mark {
	slices.SortStableFunc(marks, func(a, b mark) int { return b.mass - a.mass })
	marks = marks[:min(len(marks), mostMarks)]
	kept := slices.DeleteFunc(slices.Clone(marks), func(m mark) bool {
		return slices.ContainsFunc(marks, func(other mark) bool {
			return m.encloses(other) || m.underlines(other) || m.borders(other, whole)
		})
	})
	if len(kept) == 0 {
		return marks
	}
	return kept
}

// encloses is true of a ring or a box with rounded corners.
func (m mark) encloses(other mark) bool {
	inside := m.bounds.Inset(longerSide(m.bounds)/16 + 1)
	if !other.bounds.In(inside) || 10*other.bounds.Dy() < 3*m.bounds.Dy() {
		return false
	}
	var left, right, above, below bool
	var within int
	centre := other.bounds.Min.Add(other.bounds.Max).Div(2)
	for _, p := range m.pixels {
		if p.In(other.bounds) {
			within++
		}
		if p.Y == centre.Y {
			left = left || p.X < centre.X
			right = right || p.X > centre.X
		}
		if p.X == centre.X {
			above = above || p.Y < centre.Y
			below = below || p.Y > centre.Y
		}
	}
	return left && right && above && below && 8*within < len(m.pixels)
}

// underlines is true of a flat line that reaches well past a character on both sides.
func (m mark) underlines(other mark) bool {
	overhang := other.bounds.Dy() / 8
	isFlat := 6*m.bounds.Dy() < m.bounds.Dx() && other.bounds.Dy() > 2*m.bounds.Dy()
	isLong := 4*m.bounds.Dx() > 5*other.bounds.Dy()
	reachesPast := m.bounds.Min.X < other.bounds.Min.X-overhang && m.bounds.Max.X > other.bounds.Max.X+overhang
	return isFlat && isLong && reachesPast
}

// borders is true of a bar that runs along all of one side of the picture, past a character that keeps clear of its
// ends.
func (m mark) borders(other mark, whole image.Rectangle) bool {
	for _, s := range bothWays(nil) {
		bar := s.own(m.bounds)
		character := s.own(other.bounds)
		all := s.own(whole)
		atSide := bar.Max.Y <= all.Dy()/5 || bar.Min.Y >= all.Dy()-all.Dy()/5
		isClear := character.Min.X > all.Dx()/12 && character.Max.X < all.Dx()-all.Dx()/12
		if bar.Dx() == all.Dx() && atSide && isClear && other.bounds.Dy() > bar.Dy() {
			return true
		}
	}
	return false
}

// groupIntoCharacters joins the pieces of broken strokes, drops the dirt, and returns the rest from left to right.
func groupIntoCharacters(marks []mark, whole image.Rectangle) []mark {
	least := heaviest(marks).mass / speck
	marks = joinPieces(slices.DeleteFunc(marks, func(m mark) bool { return m.mass < least }))
	main := heaviest(marks)
	isInside := func(m mark) bool { return m.bounds.In(whole.Inset(1)) }
	characters := slices.DeleteFunc(marks, func(m mark) bool {
		// What the picture's edge cuts off is a neighbour, unless the picture is cropped that close to all.
		isCutOff := !isInside(m) && isInside(main) && 3*m.bounds.Dy() < 2*main.bounds.Dy()
		return isCutOff || 2*m.bounds.Dy() < main.bounds.Dy() || 10*m.mass < main.mass
	})
	slices.SortStableFunc(characters, func(a, b mark) int {
		return cmp.Compare(a.bounds.Min.X+a.bounds.Max.X, b.bounds.Min.X+b.bounds.Max.X)
	})
	return characters
}

// joinPieces joins the closest marks that can be one character, until none can.
func joinPieces(marks []mark) []mark {
	gaps := make([][]float64, len(marks))
	for i := range marks {
		for j := range i {
			gaps[i] = append(gaps[i], distance(marks[i], marks[j]))
		}
	}
	gap := func(i, j int) *float64 { return &gaps[max(i, j)][min(i, j)] }
	for {
		var into, from int
		closest := math.Inf(1)
		for i, a := range marks {
			for j, b := range marks[:i] {
				if a.mass > 0 && b.mass > 0 && gaps[i][j] < closest && areOneCharacter(a.bounds, b.bounds, gaps[i][j]) {
					into, from = j, i
					closest = gaps[i][j]
				}
			}
		}
		if into == from {
			return slices.DeleteFunc(marks, func(m mark) bool { return m.mass == 0 })
		}
		marks[into] = join(marks[into], marks[from])
		marks[from] = mark{}
		for k := range marks {
			if k != into && k != from {
				*gap(into, k) = min(*gap(into, k), *gap(from, k))
			}
		}
	}
}

// areOneCharacter takes marks that stand side by side for two, unless they are all but touching and narrow together.
func areOneCharacter(a, b image.Rectangle, gap float64) bool {
	both := a.Union(b)
	height := float64(both.Dy())
	shorter := min(a.Dy(), b.Dy())
	level := min(a.Max.Y, b.Max.Y) - max(a.Min.Y, b.Min.Y)
	if 2*shorter < both.Dy() || 2*level < shorter {
		return gap <= 0.4*float64(max(longerSide(a), longerSide(b)))+1
	}
	return gap <= 0.14*height && float64(both.Dx()) <= 1.05*height
}
