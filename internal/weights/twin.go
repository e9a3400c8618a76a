package weights

import (
	"errors"
	"hash/maphash"
	"slices"
	"unsafe"
)

// A Twin keeps a trainer's working copy and the caller's model in step. The caller may write into
// the model's matrices or assign others, so they are listed afresh each time, and known by their contents.
type Twin struct {
	work, kept  Set
	list        func(dst Set) (Set, error)
	fingerprint uint64 // of the caller's model, when it was last seen
}

// NewTwin fills work from the caller's model, whose matrices list appends to dst.
func NewTwin(work Set, list func(dst Set) (Set, error)) (*Twin, error) {
	t := &Twin{work: work, list: list}
	_, err := t.Adopt()
	return t, err
}

// Adopt copies the caller's model over the working copy, if the caller has changed it.
func (t *Twin) Adopt() (changed bool, err error) {
	fingerprint, err := t.look()
	if err != nil || fingerprint == t.fingerprint {
		return false, err
	}
	if err := t.kept.CheckFinite(); err != nil {
		return false, err
	}
	t.work.CopyFrom(t.kept)
	t.fingerprint = fingerprint
	return true, nil
}

// Publish copies the working copy over the caller's model, unless that would undo a change of the caller's.
func (t *Twin) Publish() error {
	fingerprint, err := t.look()
	if err != nil {
		return err
	}
	if fingerprint != t.fingerprint {
		return errors.New("the model was changed in the middle of an epoch: " +
			"change it at an epoch's end or between runs")
	}
	t.kept.CopyFrom(t.work)
	t.fingerprint = t.kept.fingerprint()
	return nil
}

// Accept takes the caller's model as it now is for the trainer's own doing, as it is after a checkpoint is restored.
func (t *Twin) Accept() {
	t.fingerprint, _ = t.look() // the next look reports any fault again
}

// look lists and checks the caller's matrices, and returns their fingerprint.
func (t *Twin) look() (uint64, error) {
	kept, err := t.list(t.kept[:0])
	if err != nil {
		return 0, err
	}
	t.kept = kept
	if !slices.EqualFunc(kept, t.work, func(a, b matrix) bool { return a.Rows == b.Rows && a.Cols == b.Cols }) {
		return 0, errors.New("the model's layers no longer have the shapes that the trainer was made for")
	}
	for i, m := range kept {
		if slices.ContainsFunc(kept[:i], m.Overlaps) {
			return 0, errors.New("some weights or biases share their memory, and tied weights cannot be trained")
		}
	}
	return kept.fingerprint(), nil
}

var seed = maphash.MakeSeed()

func (s Set) fingerprint() uint64 {
	var hash maphash.Hash
	hash.SetSeed(seed)
	for _, m := range s {
		maphash.WriteComparable(&hash, m.IsTransposed())
		if m.IsTransposed() {
			m = m.T()
		}
		for i := range m.Rows {
			bytes := unsafe.Slice((*byte)(unsafe.Pointer(&m.Row(i)[0])), 4*m.Cols)
			maphash.WriteComparable(&hash, maphash.Bytes(seed, bytes))
		}
	}
	return hash.Sum64()
}
