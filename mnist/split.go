package mnist

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"maps"
	"math"
	"slices"

	"github.com/quern/quern/kernels"
)

// Split sets the last sixth aside, and at least one image: MNIST's 60,000 become 50,000 and 10,000.
// Images that are grouped by label are first shuffled, always in the same way.
func (im Images) Split() (rest, aside Images) {
	if im.grouped() {
		im = im.clone()
		im.reorder(mixedOrder(im.Len()))
	}
	return im.cut()
}

func (im Images) cut() (rest, aside Images) {
	cut := im.Len() - min(im.Len(), max(1, im.Len()/6))
	return im.Slice(0, cut), im.Slice(cut, im.Len())
}

// HoldOut splits a set that has no test part as [Images.Split] does, but in place, and takes the scale from the rest.
// The set's [Set.Format] then has the rows that were held out. A single example is not split.
// After [Loader.LoadMore], rows that the model has learnt are the last to be held out.
func (s *Set) HoldOut() {
	if s.Test.Len() > 0 || s.Train.Len() < 2 {
		return
	}
	order := countTo(s.Train.Len())
	if s.Train.grouped() {
		order = mixedOrder(len(order))
	}
	if s.earlier != nil {
		s.earlier.trainedOn.putLearntFirst(order, s.Train)
	}
	if !slices.IsSorted(order) {
		s.Train.reorder(order)
	}
	s.Train, s.Test = s.Train.cut()
	s.heldOut = slices.Sorted(slices.Values(order[s.Train.Len():]))
	s.Use(s.measure())
}

func countTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

func mixedOrder(n int) []int {
	order := make([]int, n)
	kernels.Stream(0).Permute(order)
	return order
}

// grouped reports whether the label changes less than half as often as in a random order.
func (im Images) grouped() bool {
	counts := map[int]float64{}
	var changes float64
	for i, label := range im.Labels {
		counts[label]++
		if i > 0 && label != im.Labels[i-1] {
			changes++
		}
	}
	expected := float64(len(im.Labels))
	for _, label := range slices.Sorted(maps.Keys(counts)) {
		expected -= counts[label] * counts[label] / float64(len(im.Labels))
	}
	return changes < expected/2
}

// reorder moves image order[i] to place i.
func (im Images) reorder(order []int) {
	permuteRows(im.Pixels, order)
	permuteRows(im.Values, order)
	permuteRows(im.Labels, order)
}

func permuteRows[V byte | float32 | int](values []V, order []int) {
	width := len(values) / len(order)
	row := func(i int) []V { return values[i*width:][:width] }
	placed := make([]bool, len(order))
	first := make([]V, width)
	for start := range order {
		if placed[start] {
			continue
		}
		copy(first, row(start))
		i := start
		for ; order[i] != start; i = order[i] {
			copy(row(i), row(order[i]))
			placed[i] = true
		}
		copy(row(i), first)
		placed[i] = true
	}
}

// A provenance lets a model know the file that it was trained from, under any name and in any format.
type provenance struct {
	Rows     int    `json:"rows"`
	Checksum uint32 `json:"checksum"`
	// HeldOut is stretches of those rows, each from its first to just past its last.
	HeldOut         [][2]int `json:"held_out,omitempty"`
	HeldOutChecksum uint32   `json:"held_out_checksum,omitempty"`
}

// checksum adds up the CRC-32 of each image's values, so it does not depend on their order.
func (im Images) checksum() (sum uint32) {
	encoded := make([]byte, 4*im.inputs())
	for i := range im.Len() {
		stored := rowOf(im.Pixels, i, im.inputs())
		if stored == nil {
			for j, value := range rowOf(im.Values, i, im.inputs()) {
				binary.LittleEndian.PutUint32(encoded[4*j:], math.Float32bits(value))
			}
			stored = encoded
		}
		sum += crc32.ChecksumIEEE(stored)
	}
	return sum
}

func (s *Set) provenance() provenance {
	p := provenance{Rows: s.Train.Len() + len(s.heldOut), Checksum: s.Train.checksum()}
	if s.heldOut == nil {
		return p
	}
	p.HeldOutChecksum = s.Test.checksum()
	p.Checksum += p.HeldOutChecksum
	for _, row := range s.heldOut {
		if last := len(p.HeldOut) - 1; last >= 0 && p.HeldOut[last][1] == row {
			p.HeldOut[last][1]++
		} else {
			p.HeldOut = append(p.HeldOut, [2]int{row, row + 1})
		}
	}
	return p
}

func (p provenance) isSound() bool {
	end := 0
	for _, stretch := range p.HeldOut {
		if stretch[0] < end || stretch[1] <= stretch[0] {
			return false
		}
		end = stretch[1]
	}
	return end <= p.Rows
}

// begins reports whether the images begin with the rows that the model was trained from, in any order.
func (p provenance) begins(im Images) bool {
	return p.Rows > 0 && im.Len() >= p.Rows && im.Slice(0, p.Rows).checksum() == p.Checksum
}

// unlearnt returns the stretches of such images that were held out or have been added since.
func (p provenance) unlearnt(im Images) [][2]int {
	return append(slices.Clone(p.HeldOut), [2]int{p.Rows, im.Len()})
}

// putLearntFirst moves the rows that the model was trained on, if the images have them, to the front of an order.
func (p provenance) putLearntFirst(order []int, im Images) {
	if !p.begins(im) || im.gather(p.HeldOut).checksum() != p.HeldOutChecksum {
		return
	}
	rank := make([]int, im.Len())
	for _, stretch := range p.unlearnt(im) {
		for row := stretch[0]; row < stretch[1]; row++ {
			rank[row] = 1
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return rank[a] - rank[b] })
}

// Unseen returns the images that a fair score is taken on. If they begin with all that the model was trained from,
// those are the ones that were held out and any that follow. The remark is empty unless the model has seen some.
func (f Format) Unseen(im Images) (unseen Images, remark string) {
	p := f.trainedOn
	if !p.begins(im) {
		return im, ""
	}
	heldOut := im.gather(p.HeldOut)
	if heldOut.checksum() != p.HeldOutChecksum {
		return im, "the model was trained on these rows in another order, " +
			"so those held out are lost, and the score flatters it"
	}
	if heldOut.Len() == 0 && im.Len() == p.Rows {
		return im, "the model was trained on all these rows, so the score flatters it"
	}
	unseen = im.gather(p.unlearnt(im))
	which := "held out"
	if im.Len() > p.Rows {
		which = "held out or added since"
	}
	remark = fmt.Sprintf("the model was trained from this data, so only the %d of %d rows that were %s are scored",
		unseen.Len(), im.Len(), which)
	return unseen, remark
}

func (im Images) gather(stretches [][2]int) Images {
	all := Images{Width: im.Width, Height: im.Height, Scale: im.Scale}
	for _, stretch := range stretches {
		some := im.Slice(stretch[0], stretch[1])
		all.Pixels = append(all.Pixels, some.Pixels...)
		all.Values = append(all.Values, some.Values...)
		all.Labels = append(all.Labels, some.Labels...)
	}
	return all
}
