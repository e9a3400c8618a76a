module github.com/quern/quern/kernels/_asm

go 1.26
