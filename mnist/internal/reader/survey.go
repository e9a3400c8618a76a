package reader

import (
	"bytes"
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A file is one that may hold data.
type file struct {
	name
	path string
	dir  string // its set's folder, which is above any that only wraps a part or the file
}

func newFile(path string) file {
	f := file{name: parseName(path), path: path, dir: filepath.Dir(path)}
	if isWrapper(f.dir) {
		f.part = cmp.Or(f.part, partOfFolder(f.dir))
		f.dir = filepath.Dir(f.dir)
	}
	return f
}

// isWrapper reports whether a folder is named for a part, or like the file in it.
func isWrapper(dir string) bool {
	return partOfFolder(dir) != unnamedPart || parseName(dir).family != unknownFamily
}

// list returns a folder's files and folders, following links, and without the hidden ones.
func list(dir string) (files, folders []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		mode := entry.Type()
		if mode&os.ModeSymlink != 0 {
			if info, err := os.Stat(path); err == nil {
				mode = info.Mode()
			}
		}
		switch {
		case strings.HasPrefix(entry.Name(), ".") || entry.Name() == "__MACOSX":
		case mode.IsDir():
			folders = append(folders, path)
		case mode.IsRegular():
			files = append(files, path)
		}
	}
	return files, folders, err
}

// search returns the data files in dir and up to depth folders below.
func search(dir string, depth int) ([]file, error) {
	paths, folders, err := list(dir)
	found := dataFiles(paths, func(file) bool { return true })
	if depth <= 0 {
		return found, err
	}
	for _, folder := range folders {
		below, _ := search(folder, depth-1) // an unreadable neighbour is no reason to stop
		found = append(found, below...)
	}
	return found, err
}

// neighbours returns the wanted data files of the sets in dir itself, as far as they can be listed.
func neighbours(dir string, wanted func(file) bool) []file {
	paths, folders, _ := list(dir)
	for _, folder := range folders {
		if isWrapper(folder) {
			wrapped, _, _ := list(folder)
			paths = append(paths, wrapped...)
		}
	}
	return dataFiles(paths, wanted)
}

func dataFiles(paths []string, wanted func(file) bool) (found []file) {
	for _, path := range paths {
		if isPicture(path) {
			continue
		}
		if f := newFile(path); wanted(f) && (f.family != unknownFamily || holdsNumbers(path)) {
			found = append(found, f)
		}
	}
	return found
}

// holdsNumbers tells a table with an unknown extension from notes and programs.
func holdsNumbers(path string) bool {
	var digits, letters int
	err := withInput(path, func(in *input) error {
		start, _ := in.Peek(glance)
		if bytes.IndexByte(start, 0) >= 0 {
			return nil
		}
		for _, b := range start {
			if b >= '0' && b <= '9' {
				digits++
			} else if b >= 'A' {
				letters++
			}
		}
		return nil
	})
	// Iris, with its long labels, has eight digits to fourteen letters.
	return err == nil && 3*digits > letters
}

// A set is the files of one data set. Archives often hold a file twice, gzipped and not.
type set []file

func (s set) has(p part) bool {
	return slices.ContainsFunc(s, func(f file) bool { return f.part == p })
}

func (s set) onlyLabels() bool {
	return !slices.ContainsFunc(s, func(f file) bool { return f.content != labels })
}

// paths returns the files of a part. A name that says labels means them only beside a file with the inputs.
func (s set) paths(p part) (inputPaths, labelPaths []string) {
	for _, f := range s {
		if f.part == p && f.content == labels {
			labelPaths = append(labelPaths, f.path)
		} else if f.part == p {
			inputPaths = append(inputPaths, f.path)
		}
	}
	if inputPaths == nil && s[0].family != idxFamily {
		return labelPaths, nil
	}
	return inputPaths, labelPaths
}

// key is the same for the files of a set whose names differ only in their parts and contents.
func (f file) key() string { return filepath.Join(f.dir, f.stem+"*."+f.family+"*") }

// group sorts files into sets.
func group(files []file) []set {
	byKey := map[string]set{}
	for _, f := range files {
		byKey[f.key()] = append(byKey[f.key()], f)
	}
	var sets []set
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		sets = append(sets, byKey[key])
	}
	sets = pair(sets, func(f file) string { return filepath.Join(f.dir, f.prefix+"*"+f.family) })
	return pair(sets, func(f file) string { return filepath.Join(f.dir, "*"+f.family) })
}

// pair joins a set that has no test part to one that has nothing else, if they are the only two such with their key.
func pair(sets []set, key func(file) string) []set {
	trains, tests := map[string][]int{}, map[string][]int{}
	for i, s := range sets {
		k := key(s[0])
		switch {
		case s.has(training) && !s.has(testing):
			trains[k] = append(trains[k], i)
		case s.has(testing) && !s.has(training) && !s.has(unnamedPart):
			tests[k] = append(tests[k], i)
		}
	}
	for k, train := range trains {
		if test := tests[k]; len(train) == 1 && len(test) == 1 {
			sets[train[0]] = append(sets[train[0]], sets[test[0]]...)
			sets[test[0]] = nil
		}
	}
	return slices.DeleteFunc(sets, func(s set) bool { return s == nil })
}

// How surely files are a folder's data set, and not something that came with it.
const (
	byTheWay = iota // labels in a second form, a validation part, a numeric text of unknown kind
	foreign
	loose // a table that is not called train or test
	certain
)

func (s set) standing(all []set) int {
	family := s[0].family
	sameStem := func(other set) bool { return other[0].stem == s[0].stem && !other.onlyLabels() }
	switch {
	case family == foreignFamily:
		return foreign
	case s.onlyLabels() && slices.ContainsFunc(all, sameStem):
		return byTheWay
	case s.has(training), s.has(testing), family == idxFamily, family == numpyFamily && s.has(unnamedPart):
		return certain
	case family == textFamily && !s.onlyLabels():
		return loose
	}
	return byTheWay
}

// likeliest returns the sets with the highest standing.
func likeliest(sets []set) (best []set, standing int) {
	for _, s := range sets {
		switch own := s.standing(sets); {
		case own > standing:
			best = []set{s}
			standing = own
		case own == standing:
			best = append(best, s)
		}
	}
	return best, standing
}
