//go:build unix

package guard

import (
	"runtime/debug"
	"testing"
)

func TestStrayingFaults(t *testing.T) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	faults := func(x *float32) (faulted bool) {
		defer func() { faulted = recover() != nil }()
		*x = 1
		return false
	}
	if data, _ := Rows[float32](t, 2, 5, End); faults(&data[4]) || !faults(&data[5]) {
		t.Error("the first row does not end at a forbidden page")
	}
	if data, stride := Rows[float32](t, 2, 5, Start); faults(&data[stride]) || !faults(&data[stride-1]) {
		t.Error("the second row does not start at a forbidden page")
	}
}
