package mlp

import "github.com/quern/quern/internal/course"

// ErrDiverged is wrapped by the error of a training whose numbers ran away.
var ErrDiverged = course.ErrDiverged

// Progress is what a trainer reports after each step. Its [State] may be saved then.
type Progress struct {
	Position
	Layer     int   // which RBM of a stack is training, from 1
	Validated bool  // whether this step measured Valid
	Valid     Score // on the validation set
	Kept      bool  // whether this step updated the caller's model
}

// A Position is how far training has come. Its fields are:
//
//	Step, Steps int // taken, and planned
//	Epoch       int // from 1
//	EndsEpoch   bool
//
//	// These cover the epoch so far.
//	Seconds     float64 // in training steps, without validation and callbacks
//	Loss        float64 // per example, as each batch met it; an RBM's is the squared error of reconstruction
//	Errors      int     // a classifier's mistakes, likewise
//	Evaluations int     // of the gradient
type Position = course.Position
