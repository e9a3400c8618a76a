package onnx_test

import (
	"fmt"
	"log"
	"regexp"

	"github.com/quern/quern/cmd/mnistbench/internal/onnx"
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
)

func ExampleEncode() {
	network, err := mlp.NewClassifier([]int{4, 3, 2}, kernels.ReLU, 1)
	if err != nil {
		log.Fatal(err)
	}
	model := onnx.Encode(network, onnx.Scaling{Divide: []float32{255}}, 0)
	// A node's operator is its field 4, whose tag is 0x22.
	operator := regexp.MustCompile(`\x22[\x03-\x07]([A-Z][a-z]+)`)
	for _, match := range operator.FindAllSubmatch(model, -1) {
		fmt.Printf("%s ", match[1])
	}
	// Output: Div Gemm Relu Gemm Softmax
}
