package mnist

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	idxName   = regexp.MustCompile(`^(.*?)(train|t10k|test|)[-_.]?(images|labels)[-_.]?(?:idx\d?|ubyte)`)
	tableName = regexp.MustCompile(`^(.*?)(?:(train|test)(?:ing)?(.*?))?\.(csv|tsv|npz|pkl)(?:\.gz)?$`)
)

// A role is what a file's name says that it is.
type role struct {
	set    string // the same for the files of one data set
	test   bool
	labels bool
	idx    bool
	loose  bool // a table that is not called train or test
}

func roleOf(path string) (r role, ok bool) {
	name, dir := strings.ToLower(filepath.Base(path)), filepath.Dir(path)
	if parent := strings.ToLower(filepath.Base(dir)); parent == "train" || parent == "test" || idxName.MatchString(parent) || tableName.MatchString(parent) {
		dir = filepath.Dir(dir) // a folder that wraps one part or one file
	}
	if m := idxName.FindStringSubmatch(name); m != nil {
		return role{set: filepath.Join(dir, m[1]+"*idx*"), test: m[2] == "t10k" || m[2] == "test", labels: m[3] == "labels", idx: true}, true
	}
	if m := tableName.FindStringSubmatch(name); m != nil && m[2] != "" {
		return role{set: filepath.Join(dir, m[1]+"*"+m[3]+"."+m[4]), test: m[2] == "test"}, true
	} else if m != nil {
		return role{set: filepath.Join(dir, name), loose: m[4] != "npz"}, true
	}
	return role{}, false
}

// A survey lists the files found for each role. Archives often hold one file twice, gzipped and not.
type survey map[role][]string

func (s survey) search(dir string, depth int) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		info, statErr := os.Stat(path)
		if statErr != nil || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		if info.IsDir() && depth > 0 {
			_ = s.search(path, depth-1) // an unreadable neighbour is no reason to stop
		} else if r, ok := roleOf(path); ok && info.Mode().IsRegular() {
			s[r] = append(s[r], path)
		}
	}
	return err
}

func loadPath(path string) (*Set, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("data is mnist, fashion, a folder or a file: %w", err)
	}
	load := loadFile
	if info.IsDir() {
		load = loadFolder
	}
	train, test, err := load(path)
	if err != nil {
		return nil, err
	}
	return newSet(path, train, test)
}

// loadFile reads one file alone, and for IDX its partner.
func loadFile(path string) (train, test part, err error) {
	r, _ := roleOf(path)
	if !r.idx {
		return readFile(path, "")
	}
	found := survey{}
	if err := found.search(filepath.Dir(r.set), 1); err != nil {
		return part{}, part{}, err
	}
	found[r] = []string{path}
	return found.read(r)
}

func loadFolder(dir string) (train, test part, err error) {
	found := survey{}
	if err := found.search(dir, 2); err != nil {
		return part{}, part{}, err
	}
	sets, loose := map[string]role{}, map[string]role{}
	for r := range found {
		if r.loose {
			loose[r.set] = r
		} else {
			sets[r.set] = r
		}
	}
	if len(sets) == 0 {
		sets = loose
	}
	names := slices.Sorted(maps.Keys(sets))
	if len(names) == 0 {
		return part{}, part{}, fmt.Errorf("%s: no IDX, npz or CSV files in it or up to two folders below", dir)
	} else if len(names) > 1 {
		return part{}, part{}, fmt.Errorf("%s holds %d data sets, so name one's folder or file: %s", dir, len(names), strings.Join(names, ", "))
	}
	r := sets[names[0]]
	r.test = false
	if train, test, err = found.read(r); err == nil && test.Len() == 0 {
		r.test = true
		test, _, err = found.read(r)
	}
	return train, test, err
}

// read reads one part of a set, from each of its copies, which must agree. An npz file may bring both parts.
func (s survey) read(r role) (first, second part, err error) {
	r.labels = false
	images := s[r]
	r.labels = true
	labels := s[r]
	if r.idx && (images == nil) != (labels == nil) {
		path, missing := slices.Concat(images, labels)[0], map[bool]string{true: "images", false: "labels"}[images == nil]
		if err := withInput(path, func(*input) error { return nil }); err != nil {
			return part{}, part{}, err
		}
		return part{}, part{}, fmt.Errorf("%s: the %s file that goes with it is missing", path, missing)
	}
	for i := range max(len(images), len(labels)) {
		imagePath, labelPath := images[i%len(images)], ""
		if r.idx {
			labelPath = labels[i%len(labels)]
		}
		one, other, err := readFile(imagePath, labelPath)
		if err != nil {
			return part{}, part{}, err
		}
		if i > 0 && (!bytes.Equal(one.Pixels, first.Pixels) || !slices.Equal(one.labels, first.labels)) {
			return part{}, part{}, fmt.Errorf("these are two different data sets under one name: %s", strings.Join(slices.Concat(images, labels), ", "))
		}
		first, second = one, other
	}
	return first, second, nil
}

func readFile(path, labelPath string) (first, second part, err error) {
	err = withInput(path, func(in *input) (err error) {
		switch {
		case in.format == formatIDX || labelPath != "":
			first, err = readIDX(in, labelPath)
		case in.format == formatNPZ:
			first, second, err = readNPZ(in.file, in.size)
		default:
			first, err = readCSV(in.contents)
		}
		return err
	})
	if err == nil && strings.HasPrefix(strings.ToLower(filepath.Base(path)), "emnist") {
		first.transpose()
		second.transpose()
	}
	return first, second, err
}

// transpose turns EMNIST's images, which are stored column after column.
func (p *part) transpose() {
	p.Width, p.Height = p.Height, p.Width
	stored := make([]byte, p.Width*p.Height)
	for i := range p.Len() {
		image := p.Image(i)
		copy(stored, image)
		for at := range image {
			image[at] = stored[at%p.Width*p.Height+at/p.Width]
		}
	}
}
