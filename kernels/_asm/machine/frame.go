package machine

import "fmt"

// A Param is one word of a function's argument frame.
type Param struct {
	name         string
	offset, size int
}

func (p Param) String() string { return fmt.Sprintf("%s+%d(FP)", p.name, p.offset) }

// A Frame is a function's arguments and result, one after another. The zero value is empty.
type Frame struct {
	params map[string]Param
	size   int
}

// Align pads the frame to a multiple of so many bytes.
func (f *Frame) Align(bytes int) { f.size = (f.size + bytes - 1) / bytes * bytes }

// Add appends a word, which kernels ask for by key and go vet knows by name.
func (f *Frame) Add(key, name string, size int) {
	if f.params == nil {
		f.params = map[string]Param{}
	}
	f.Align(size)
	f.params[key] = Param{name, f.size, size}
	f.size += size
}
