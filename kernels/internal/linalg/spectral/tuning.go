package spectral

// This file is every block size and threshold of the package.

const (
	// panelSteps are the steps of a reduction whose updates are applied together. More make faster products, but each
	// step has to correct for them on one thread. It is a whole number of cache lines.
	panelSteps = 16
	// loadedRows of a symmetric matrix are a task of its copy.
	loadedRows = 32
	// leafOrder is the largest block that is not divided.
	leafOrder = 16
	// A block up to taskOrder is conquered by one thread, beside others.
	taskOrder = 128
	// rootsPerTask are found, or their vectors formed, at a time.
	rootsPerTask = 32
	// weightsPerTask are recomputed at a time.
	weightsPerTask = 128
	// elementsPerRoot is what a root costs for each pole, and elementsPerLeafRow what a row of a leaf costs,
	// in elements that a thread could pass over meanwhile.
	elementsPerRoot, elementsPerLeafRow = 8, 4000
	// tallAspect is the ratio of the sides from which a QR factorisation first saves work. It is LAPACK's.
	tallAspect = 1.6
	// dividedCondition is the largest ratio of a block's largest element to its least value at which it is divided.
	// That value then has up to so many times the relative error of the largest.
	dividedCondition = 128
	// Sweeps without a shift bring a small value to the end of its block, unless it is tied to rows far away. So an
	// iteration may spend fewestSearches on that, and one more for each rowsPerSearch.
	fewestSearches, rowsPerSearch = 8, 16
	// After stalledSweeps without a split, a block is taken to be stuck. After sweepsPerRow, the iteration has failed.
	stalledSweeps, sweepsPerRow = 30, 100
)
