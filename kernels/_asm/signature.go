package main

import (
	"fmt"
	"strings"
)

// A param is one word of a function's argument frame.
type param struct {
	name         string
	offset, size int
}

func (p param) String() string { return fmt.Sprintf("%s+%d(FP)", p.name, p.offset) }

// A signature describes a kernel's arguments in Go's syntax, with T for the element type.
// go vet checks the resulting offsets against the Go declarations.
type signature struct {
	params  string // such as "dst, src []T, alpha T"
	record  string // if set, the kernel takes one struct of this type, and params lists its fields
	returns bool   // whether it returns a T
}

func (s signature) goSyntax(p precision) string {
	text := "(" + s.params + ")"
	if s.record != "" {
		text = "(args " + s.record + "[T])"
	}
	if s.returns {
		text += " T"
	}
	return strings.NewReplacer("[T]", "["+p.goType()+"]", "]T", "]"+p.goType(), " T", " "+p.goType()).Replace(text)
}

// layout places the arguments in the frame. A slice x appears as x and len(x), the result as ret.
func (s signature) layout(p precision) (params map[string]param, frameSize int) {
	params = map[string]param{}
	prefix := ""
	if s.record != "" {
		prefix = "args_"
	}
	align := func(size int) { frameSize = (frameSize + size - 1) / size * size }
	place := func(key, name string, size int) {
		align(size)
		params[key] = param{name, frameSize, size}
		frameSize += size
	}
	sizes := map[string]int{"int": 8, "uint32": 4, "bool": 1, "T": int(p)}
	var names []string
	for field := range strings.SplitSeq(s.params, ",") {
		name, kind, typed := strings.Cut(strings.TrimSpace(field), " ")
		if names = append(names, name); !typed {
			continue
		}
		for _, name := range names {
			if strings.HasPrefix(kind, "[]") {
				place(name, prefix+name+"_base", 8)
				place("len("+name+")", prefix+name+"_len", 8)
				frameSize += 8
			} else {
				place(name, prefix+name, sizes[kind])
			}
		}
		names = nil
	}
	if s.record != "" || s.returns {
		align(8)
	}
	if s.returns {
		place("ret", "ret", int(p))
	}
	return params, frameSize
}
