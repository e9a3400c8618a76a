package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"time"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/kernels/gonumblas"
)

// This file measures the pool where the cores are unlike, too few, or mostly idle.

const fewRounds = 5

// unevenCores has tasks sleep, four each, which is the least that a large product gets.
// Two of the threads take three times as long.
func unevenCores() {
	const team, slowThreads, tasks, nap = 8, 2, 32, 5 * time.Millisecond
	defer pool.Pretend(team)()
	var speedUps []float64
	for range fewRounds {
		alone := timed(func() { pool.Run(pool.Func(func(int) { time.Sleep(nap) }), tasks, 1) })
		together := timed(func() {
			for range 4 {
				pool.Run(pool.Func(func(task int) {
					// A slow thread gets through the first half of its stretch. By then others have taken the rest.
					const stretch = tasks / team
					if task >= (team-slowThreads)*stretch && task%stretch < stretch/2 {
						time.Sleep(3 * nap)
					} else {
						time.Sleep(nap)
					}
				}), tasks, team)
			}
		})
		speedUps = append(speedUps, 4*float64(alone)/float64(together))
	}
	fmt.Printf("\nEight threads of sleeping tasks, two of them three times slower: %.1f times as fast as one.\n",
		median(speedUps))
}

func timed(f func()) time.Duration {
	start := time.Now()
	f()
	return time.Since(start)
}

var children = map[string]func(){
	"products": repeatProducts,
	"crowded": func() {
		pool.Pretend(runtime.GOMAXPROCS(0))
		repeatProducts()
	},
	"quern": func() { eachMillisecond(gonumblas.Implementation{}) },
	"gonum": func() { eachMillisecond(gonum.Implementation{}) },
}

func repeatProducts() {
	for n, calls := range map[int]int{128: 5000, 400: 200, 1500: 4} {
		a, c := random(n, n), random(n, n)
		for range calls {
			kernels.Mul(c, a, a)
		}
	}
}

func eachMillisecond(library blas.Float32) {
	const n, calls = 128, 500
	a, c := random(n, n).Data, random(n, n).Data
	ticks := time.Tick(time.Millisecond)
	for range calls {
		<-ticks
		library.Sgemm(blas.NoTrans, blas.NoTrans, n, n, n, 1, a, n, a, n, 0, c, n)
	}
}

// runChild returns the time that one of the children takes, on the clock and on the cores.
func runChild(name string, procs int) (wall, cpu time.Duration) {
	cmd := exec.Command(must(os.Executable()), "-child", name)
	cmd.Env = append(os.Environ(), fmt.Sprint("GOMAXPROCS=", procs))
	wall = timed(func() { must(cmd.Output()) })
	return wall, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

func tooManyThreads() {
	var capped, crowded []float64
	for range fewRounds {
		usual, _ := runChild("products", runtime.NumCPU())
		many, _ := runChild("products", *threads)
		forced, _ := runChild("crowded", *threads)
		capped = append(capped, float64(many)/float64(usual))
		crowded = append(crowded, float64(forced)/float64(usual))
	}
	fmt.Printf("GOMAXPROCS=%d on %d cores: %.2f times the time, or %.2f if the pool believes in as many cores.\n",
		*threads, runtime.NumCPU(), median(capped), median(crowded))
}

func occasionalProducts() {
	for _, procs := range []int{1, 2, *threads} {
		var shares []float64
		for range fewRounds {
			_, ours := runChild("quern", procs)
			_, theirs := runChild("gonum", procs)
			shares = append(shares, float64(ours)/float64(theirs))
		}
		fmt.Printf("One 128³ product a millisecond at GOMAXPROCS=%d: %.2f of gonum's CPU time.\n",
			procs, median(shares))
	}
}
