package schur

// This file is every block size and threshold of the package.

const (
	// panelSteps are the steps of the Hessenberg reduction whose updates are applied together.
	panelSteps = 32
	// smallOrder is the largest block that takes one bulge at a time, without early deflation.
	smallOrder = 160
	// enoughDeflated is the share of a window after whose deflation another window pays more than a sweep.
	enoughDeflated = 0.25
	// updatedLines are the rows or columns beside a window that one task multiplies, within L2.
	updatedLines = 96
	// stripVectors are solved for together, blockRows at a time.
	stripVectors, blockRows = 64, 32
)

// sizesFor returns how many bulges go through a matrix of this order together, and the window for early deflation.
// More bulges make faster products, and a larger window saves sweeps, but both are work for one thread.
func sizesFor(order int) (bulges, window int) {
	switch {
	case order <= 300:
		return 12, 28
	case order <= 700:
		return 16, 48
	case order <= 1500:
		return 24, 72
	default:
		return 32, 96
	}
}
