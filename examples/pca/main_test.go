package main

import (
	"fmt"
	"testing"

	"github.com/quern/quern/internal/mnisttest"
	"github.com/quern/quern/kernels/gonumblas"
)

func TestPublishedError(t *testing.T) {
	set := mnisttest.Set(t)
	gonumblas.Use()
	mean, directions := fit(asMatrix(set.Train))
	if got := fmt.Sprintf("%.2f", squaredError(asMatrix(set.Test), mean, directions)); got != "13.87" {
		t.Errorf("the squared error is %s, want 13.87", got)
	}
}
