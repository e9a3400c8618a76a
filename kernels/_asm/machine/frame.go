package machine

// A Param is one word in memory: an argument, a local variable, or a field of the struct that an argument points at.
type Param struct {
	operand string
	size    int
}

func (p Param) String() string { return p.operand }

// A word is where an argument lies in a frame, or a field in a struct.
type word struct {
	name         string
	offset, size int
}

// A Frame is a function's arguments and result, or a struct's fields, one after another. The zero value is empty.
type Frame struct {
	words map[string]word
	size  int
}

// Align pads the frame to a multiple of so many bytes.
func (f *Frame) Align(bytes int) { f.size = (f.size + bytes - 1) / bytes * bytes }

// Add appends a word, which kernels ask for by key and go vet knows by name.
func (f *Frame) Add(key, name string, size int) {
	if f.words == nil {
		f.words = map[string]word{}
	}
	f.Align(size)
	f.words[key] = word{name, f.size, size}
	f.size += size
}
