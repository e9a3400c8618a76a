package cpu

import (
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/klauspost/cpuid/v2"
)

var (
	found, guessed = settle(systemCaches(), ownCaches())

	// L1 is the bytes of the first data cache.
	L1 = found.l1
	// L2 is one thread's share of the second.
	L2 = found.l2
	// CachesGuessed is whether nothing told one of them, so that it is the smallest that is common.
	CachesGuessed = guessed

	// HasFastL3 is whether the third cache feeds a core about as fast as the second. AMD's Zen cores have it close by.
	HasFastL3 = cpuid.CPU.VendorID == cpuid.AMD && cpuid.CPU.Family >= firstZenFamily
)

const firstZenFamily = 0x17

// caches has 0 for what is not known. L2 is divided among the threads that share it.
type caches struct{ l1, l2 int }

// ownCaches asks the CPU, which on arm64 does not answer. It knows of hardware threads, but not of clusters.
func ownCaches() caches {
	return caches{cpuid.CPU.Cache.L1D, cpuid.CPU.Cache.L2 / max(1, cpuid.CPU.ThreadsPerCore)}
}

// settle takes each size from the system if it can, then from the CPU, and otherwise guesses.
func settle(system, own caches) (sizes caches, guessed bool) {
	const smallestCredible, usualL1, usualL2 = 16 << 10, 32 << 10, 512 << 10
	pick := func(system, own, usual int) int {
		switch {
		case system >= smallestCredible:
			return system
		case own >= smallestCredible:
			return own
		default:
			guessed = true
			return usual
		}
	}
	sizes.l1 = pick(system.l1, own.l1, usualL1)
	sizes.l2 = pick(system.l2, own.l2, usualL2)
	return sizes, guessed
}

// sysfsCaches reads Linux's /sys/devices/system/cpu. Work moves between unlike cores, so the smallest
// size counts. Those of one kind are numbered together, which leaves only the first and the last to ask.
func sysfsCaches(root fs.FS) (smallest caches) {
	read := func(folder, name string) string {
		text, _ := fs.ReadFile(root, path.Join(folder, name)) // what is missing counts as unknown
		return strings.TrimSpace(string(text))
	}
	online := parseCPUs(read(".", "online"))
	if len(online) == 0 {
		return caches{}
	}
	for _, cpu := range []int{online[0], online[len(online)-1]} {
		folders, _ := fs.Glob(root, "cpu"+strconv.Itoa(cpu)+"/cache/index*")
		for _, folder := range folders {
			kibibytes, err := strconv.Atoi(strings.TrimSuffix(read(folder, "size"), "K"))
			if err != nil || read(folder, "type") == "Instruction" {
				continue
			}
			switch read(folder, "level") {
			case "1":
				smallest.l1 = smaller(smallest.l1, kibibytes<<10)
			case "2":
				sharers := max(1, len(parseCPUs(read(folder, "shared_cpu_list"))))
				smallest.l2 = smaller(smallest.l2, kibibytes<<10/sharers)
			}
		}
	}
	return smallest
}

// smaller is min, but passes over a size that is not known.
func smaller(a, b int) int {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
}

// parseCPUs reads a list such as 0-3,8.
func parseCPUs(list string) (cpus []int) {
	for item := range strings.SplitSeq(list, ",") {
		var first, last int
		switch found, _ := fmt.Sscanf(item, "%d-%d", &first, &last); found {
		case 0:
			return nil
		case 1:
			last = first
		}
		for cpu := first; cpu <= last; cpu++ {
			cpus = append(cpus, cpu)
		}
	}
	return cpus
}

// appleCaches reads macOS's figures for the performance cores, each cluster of which shares an L2.
// The plain hw.l1dcachesize and hw.l2cachesize are those of the efficiency cores.
func appleCaches(sysctl func(name string) int) caches {
	const cores = "hw.perflevel0."
	return caches{sysctl(cores + "l1dcachesize"), sysctl(cores+"l2cachesize") / max(1, sysctl(cores+"cpusperl2"))}
}
