// Command pca finds the principal components of MNIST with gonum, and says how well a few of them give back the test
// images. Hinton and Salakhutdinov (2006) have a squared error of 13.87 an image with 30.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/quern/quern/kernels/gonumblas"
	"github.com/quern/quern/mnist"
)

const components = 30

func main() {
	plain := flag.Bool("plain", false, "leave gonum as it is")
	flag.Parse()
	if !*plain {
		gonumblas.Use()
	}
	set, err := mnist.Load(context.Background(), "mnist", func(message string) { log.Print(message) })
	if err != nil {
		log.Fatal(err)
	}
	train, test := asMatrix(set.Train), asMatrix(set.Test)
	start := time.Now()
	mean, directions := fit(train)
	fmt.Printf("%d components, found in %.1f s, leave a squared error of %.2f an image\n",
		components, time.Since(start).Seconds(), squaredError(test, mean, directions))
}

// asMatrix returns a row for each image, with pixels from 0 to 1.
func asMatrix(images mnist.Images) *mat.Dense {
	pixels := make([]float64, len(images.Pixels))
	for i, p := range images.Pixels {
		pixels[i] = float64(p) / 255
	}
	return mat.NewDense(images.Len(), images.Width*images.Height, pixels)
}

// fit returns the mean image, and as columns the directions in which the images vary most.
func fit(images *mat.Dense) (mean []float64, directions mat.Matrix) {
	count, pixels := images.Dims()
	mean = make([]float64, pixels)
	for i := range count {
		floats.AddScaled(mean, 1/float64(count), images.RawRowView(i))
	}
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, images, nil)
	var eigen mat.EigenSym
	if !eigen.Factorize(&covariance, true) {
		log.Fatal("the covariance has no eigenvectors")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	return mean, vectors.Slice(0, pixels, pixels-components, pixels)
}

// squaredError returns the mean of what the directions leave of each image.
func squaredError(images *mat.Dense, mean []float64, directions mat.Matrix) float64 {
	var centred, codes, rest mat.Dense
	centred.Apply(func(_, j int, x float64) float64 { return x - mean[j] }, images)
	codes.Mul(&centred, directions)
	rest.Mul(&codes, directions.T())
	rest.Sub(&centred, &rest)
	count, _ := images.Dims()
	length := rest.Norm(2)
	return length * length / float64(count)
}
