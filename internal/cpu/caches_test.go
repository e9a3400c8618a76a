package cpu

import (
	"fmt"
	"testing"
	"testing/fstest"
)

// A core is its number, the sizes of L1 and L2, and who shares L2.
type core struct {
	number          int
	l1, l2, sharers string
}

func sysfs(online string, cores ...core) fstest.MapFS {
	files := fstest.MapFS{"online": {Data: []byte(online + "\n")}}
	for _, c := range cores {
		for index, fields := range []map[string]string{
			{"level": "1", "type": "Data", "size": c.l1},
			{"level": "1", "type": "Instruction", "size": "16K"},
			{"level": "2", "type": "Unified", "size": c.l2, "shared_cpu_list": c.sharers},
			{"level": "3", "type": "Unified", "size": "32768K", "shared_cpu_list": online},
		} {
			for name, text := range fields {
				if text != "" {
					path := fmt.Sprintf("cpu%d/cache/index%d/%s", c.number, index, name)
					files[path] = &fstest.MapFile{Data: []byte(text + "\n")}
				}
			}
		}
	}
	return files
}

func TestLinuxCaches(t *testing.T) {
	for name, c := range map[string]struct {
		files fstest.MapFS
		want  caches
	}{
		"Graviton 3": {sysfs("0-63", core{0, "64K", "1024K", "0"}, core{63, "64K", "1024K", "63"}),
			caches{64 << 10, 1 << 20}},
		"Zen 3 with SMT": {sysfs("0-15", core{0, "32K", "512K", "0,8"}, core{15, "32K", "512K", "7,15"}),
			caches{32 << 10, 256 << 10}},
		"Alder Lake": {sysfs("0-23", core{0, "48K", "1280K", "0-1"}, core{23, "32K", "2048K", "20-23"}),
			caches{32 << 10, 512 << 10}},
		"some cores offline":  {sysfs("2,5", core{2, "64K", "512K", "2"}), caches{64 << 10, 512 << 10}},
		"firmware gives none": {sysfs("0-3", core{0, "", "", "0-3"}), caches{}},
		"no sysfs":            {fstest.MapFS{}, caches{}},
	} {
		if got := sysfsCaches(c.files); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestAppleCaches(t *testing.T) {
	m1 := map[string]int{
		"hw.l1dcachesize": 64 << 10, "hw.l2cachesize": 4 << 20,
		"hw.perflevel0.l1dcachesize": 128 << 10, "hw.perflevel0.l2cachesize": 12 << 20, "hw.perflevel0.cpusperl2": 4,
	}
	if got := appleCaches(func(name string) int { return m1[name] }); got != (caches{128 << 10, 3 << 20}) {
		t.Errorf("an M1 has %v", got)
	}
	if got := appleCaches(func(string) int { return 0 }); got != (caches{}) {
		t.Errorf("a system that does not tell has %v", got)
	}
}

func TestGuessesOnlyWhatNothingTells(t *testing.T) {
	const k = 1 << 10
	for _, c := range []struct {
		system, own, want caches
		guessed           bool
	}{
		{caches{48 * k, 640 * k}, caches{32 * k, 1280 * k}, caches{48 * k, 640 * k}, false},
		{caches{}, caches{48 * k, 1024 * k}, caches{48 * k, 1024 * k}, false},
		{caches{64 * k, 0}, caches{-1, -1}, caches{64 * k, 512 * k}, true},
		{caches{}, caches{}, caches{32 * k, 512 * k}, true},
	} {
		if got, guessed := settle(c.system, c.own); got != c.want || guessed != c.guessed {
			t.Errorf("%+v: got %v and %v", c, got, guessed)
		}
	}
}
