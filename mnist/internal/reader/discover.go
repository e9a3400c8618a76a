package reader

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// searchDepth is how many folders below the given one are searched.
const searchDepth = 2

// Read reads the data set in a folder or a file, or one that is called by the start of its files' names.
// A part that the set lacks is empty.
func (r Reader) Read(path string) (train, test Part, err error) {
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		return r.readFolder(path)
	case err == nil:
		return r.readAlone(newFile(path))
	}
	hasRole := func(f file) bool { return f.part != unnamedPart || f.content != unnamedContent }
	files := neighbours(filepath.Dir(path), hasRole)
	called := slices.DeleteFunc(group(files), func(s set) bool { return !s.isCalled(path) })
	if sets, _ := likeliest(called); len(sets) == 1 {
		return r.readSet(sets[0])
	}
	return Part{}, Part{}, fmt.Errorf("data is mnist, fashion, a folder or a file: %w", err)
}

// readAlone reads one file, with its partner if the labels are apart.
func (r Reader) readAlone(given file) (first, second Part, err error) {
	partners := neighbours(given.dir, func(f file) bool {
		return f.key() == given.key() && f.part == given.part && (f.content == labels) != (given.content == labels)
	})
	return r.readPart(append(set{given}, partners...), given.part)
}

func (r Reader) readFolder(dir string) (train, test Part, err error) {
	files, err := search(dir, searchDepth)
	if err != nil {
		return Part{}, Part{}, err
	}
	sets, standing := likeliest(group(files))
	if standing < loose {
		if albums := findAlbums(dir, searchDepth); albums.train != nil {
			return r.readAlbums(albums)
		}
	}
	switch len(sets) {
	case 0:
		err = fmt.Errorf("%s: no IDX, npz, npy or CSV files or pictures in it or up to two folders below", dir)
		return Part{}, Part{}, err
	case 1:
		return r.readSet(sets[0])
	}
	var choices []string
	for _, s := range sets {
		choices = append(choices, "--data "+quoted(s.address(sets)))
	}
	err = fmt.Errorf("%s holds %d data sets; choose one with %s", dir, len(sets), strings.Join(choices, " or "))
	return Part{}, Part{}, err
}

// quoted protects a path from the shell.
func quoted(path string) string {
	if strings.ContainsAny(path, " *()&;'") {
		return `"` + path + `"`
	}
	return path
}

func (s set) shortName() string { return filepath.Join(s[0].dir, s[0].stem) }

func (s set) isCalled(path string) bool {
	return strings.EqualFold(filepath.Clean(path), s.shortName()) || filepath.Clean(path) == s[0].key()
}

// address returns the plainest path that means this set among all, with both its parts.
func (s set) address(all []set) string {
	var inFolder, withName int
	for _, other := range all {
		if relative, err := filepath.Rel(s[0].dir, other[0].dir); err == nil && filepath.IsLocal(relative) {
			inFolder++
		}
		if other.shortName() == s.shortName() {
			withName++
		}
	}
	_, err := os.Stat(s.shortName())
	switch {
	case inFolder == 1:
		return s[0].dir
	case len(s) == 1:
		return s[0].path
	case withName == 1 && err != nil:
		return s.shortName()
	}
	return s[0].key()
}

func (r Reader) readSet(s set) (train, test Part, err error) {
	order := []part{training, unnamedPart, testing, validating}
	first := order[slices.IndexFunc(order, s.has)]
	train, test, err = r.readPart(s, first)
	if err != nil || test.Len() > 0 || first == testing || !s.has(testing) {
		return train, test, err
	}
	if r.Like.inputs() == 0 {
		r.Like = train.layout()
	}
	test, second, err := r.readPart(s, testing)
	if test.Len() == 0 {
		test = second
	}
	return train, test, err
}

// readPart reads one part of a set from each of its copies, which must agree. An npz file may bring both parts.
func (r Reader) readPart(s set, p part) (first, second Part, err error) {
	inputPaths, labelPaths := s.paths(p)
	if s[0].family == idxFamily && (inputPaths == nil || labelPaths == nil) {
		return Part{}, Part{}, missingPartner(inputPaths, labelPaths)
	}
	for i := range max(len(inputPaths), len(labelPaths)) {
		labelPath := ""
		if labelPaths != nil {
			labelPath = labelPaths[i%len(labelPaths)]
		}
		one, other, err := r.readFile(inputPaths[i%len(inputPaths)], labelPath)
		if err != nil {
			return Part{}, Part{}, err
		}
		if i > 0 && !one.equal(first) {
			paths := strings.Join(slices.Concat(inputPaths, labelPaths), ", ")
			return Part{}, Part{}, fmt.Errorf("these are two different data sets under one name: %s", paths)
		}
		first, second = one, other
	}
	return first, second, nil
}

// missingPartner first says what else is wrong with the file that is there.
func missingPartner(imagePaths, labelPaths []string) error {
	missing := "labels"
	if imagePaths == nil {
		missing = "images"
	}
	return withInput(slices.Concat(imagePaths, labelPaths)[0], func(*input) error {
		return fmt.Errorf("the %s file that goes with it is missing", missing)
	})
}
