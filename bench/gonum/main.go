// Command gonum times gonum's mat and stat with the drop-in, beside plain gonum or beside NumPy and SciPy.
// It fails if their results differ. Run it from the root of the repository.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/quern/quern/internal/matjobs"
	"github.com/quern/quern/kernels/gonumblas"
)

var (
	sizes   = flag.String("sizes", "50,200,500,1000,2000", "orders of square matrices, and shapes such as 1000x3")
	pythons = flag.String("pythons", "", "interpreters with NumPy and SciPy, whose fastest is the peer; else gonum is")
	only    = flag.String("jobs", "", "a regular expression for the jobs' names")
	rounds  = flag.Int("rounds", 5, "turns that each contender gets")
	turn    = flag.Duration("turn", 40*time.Millisecond, "the length of a turn")
)

// patience is the seconds of turns after which a job gets no more rounds.
const patience = 15

func main() {
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	chosen, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	if *rounds < 1 || *turn <= 0 {
		return errors.New("-rounds and -turn must be positive")
	}
	folder, err := os.MkdirTemp("", "quern")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder) //nolint:errcheck // the figures stand either way
	contenders := []contender{&library{use: gonumblas.Use}}
	for interpreter := range strings.FieldsFuncSeq(*pythons, func(r rune) bool { return r == ',' }) {
		peer, err := startPython(interpreter, folder)
		if err != nil {
			return err
		}
		contenders = append(contenders, peer)
	}
	if len(contenders) == 1 {
		contenders = append(contenders, &library{use: usePlainGonum})
	}

	fmt.Println("Milliseconds with the drop-in and for each peer, and its speed over the fastest peer's")
	ratios := map[string][]float64{}
	for size := range strings.SplitSeq(*sizes, ",") {
		lists, err := listsFor(size)
		if err != nil {
			return err
		}
		for _, list := range lists {
			for _, job := range list.jobs {
				if !chosen.MatchString(job.Name) {
					continue
				}
				ratio, err := compare(contenders, size, job)
				if err != nil {
					return fmt.Errorf("%s at %s: %w", job.Name, size, err)
				}
				ratios[list.name] = append(ratios[list.name], ratio)
			}
		}
	}
	summarize(ratios)
	return nil
}

type list struct {
	name string
	jobs []matjobs.Job
}

func listsFor(size string) ([]list, error) {
	var sides []int
	for side := range strings.SplitSeq(size, "x") {
		n, err := strconv.Atoi(side)
		if err != nil || n < 1 {
			return nil, fmt.Errorf("%q is neither an order nor a shape", size)
		}
		sides = append(sides, n)
	}
	n := sides[0]
	forAnyPeer := []list{{"usual", matjobs.Usual(n)}, {"lighter", matjobs.Lighter(n)}}
	switch {
	case len(sides) == 1 && *pythons != "":
		return forAnyPeer, nil
	case len(sides) == 1:
		return append(forAnyPeer, list{"special", matjobs.Special(n)}), nil
	case len(sides) == 2 && *pythons == "":
		return []list{{"lopsided", matjobs.Lopsided(n, sides[1])}}, nil
	default:
		return nil, fmt.Errorf("there are no jobs for %q with these peers", size)
	}
}

// compare prints the median times of a job, from alternating turns, and returns the first contender's lead.
func compare(contenders []contender, size string, job matjobs.Job) (float64, error) {
	work := job.Prepare()
	var ours float64
	for i, c := range contenders {
		digest, err := c.load(job.Name, work)
		if err != nil {
			return 0, err
		}
		if i == 0 {
			ours = digest
		} else if !matjobs.Agree(ours, digest) {
			return 0, fmt.Errorf("the result's digest is %g, but %g for peer %d", ours, digest, i)
		}
	}
	times := make([][]float64, len(contenders))
	var spent float64
	for round := 0; round < *rounds && spent < patience; round++ {
		for i, c := range contenders {
			seconds, err := c.seconds(*turn)
			if err != nil {
				return 0, err
			}
			times[i] = append(times[i], seconds)
			spent += seconds
		}
	}
	fmt.Printf("%-10s %-20s", size, job.Name)
	medians := make([]float64, len(contenders))
	for i, t := range times {
		slices.Sort(t)
		medians[i] = (t[(len(t)-1)/2] + t[len(t)/2]) / 2
		fmt.Printf(" %10.4g", medians[i]*1e3)
	}
	ratio := slices.Min(medians[1:]) / medians[0]
	fmt.Printf(" %7.2f×\n", ratio)
	return ratio, nil
}

func summarize(ratios map[string][]float64) {
	for _, name := range slices.Sorted(maps.Keys(ratios)) {
		var logs float64
		for _, ratio := range ratios[name] {
			logs += math.Log(ratio)
		}
		mean := math.Exp(logs / float64(len(ratios[name])))
		fmt.Printf("The %s jobs: %.2f× in geometric mean, at least %.2f×\n", name, mean, slices.Min(ratios[name]))
	}
}
