package course

import "github.com/quern/quern/kernels"

// Scripts keeps a trainer's step for each size of batch, since an epoch's last may be smaller.
type Scripts struct {
	Engine *kernels.Engine[float32]
	Write  func(s *kernels.Script, rows int)

	byRows map[int]*kernels.Script
}

// For returns the script for a batch of so many rows.
func (s *Scripts) For(rows int) *kernels.Script {
	if s.byRows == nil {
		s.byRows = map[int]*kernels.Script{}
	}
	if s.byRows[rows] == nil {
		s.byRows[rows] = kernels.NewScript(s.Engine, func(script *kernels.Script) { s.Write(script, rows) })
	}
	return s.byRows[rows]
}

// Forget drops the scripts, and whatever they hold on to.
func (s *Scripts) Forget() { s.byRows = nil }
