module github.com/quern/quern/kernels/_asm

go 1.27.0

require golang.org/x/arch v0.34.0
