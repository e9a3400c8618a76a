package reader

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A part is the share of a set that a name claims.
type part uint8

const (
	unnamedPart part = iota
	training
	testing
	validating
)

// A content is what a name says that a file or an array holds.
type content uint8

const (
	unnamedContent content = iota
	inputs
	labels
)

// The files of one set are of one family.
const (
	idxFamily     = "idx"
	numpyFamily   = "np"
	textFamily    = "csv"
	foreignFamily = "other" // which are opened only to say what they are
	unknownFamily = ""
)

var (
	partWords = map[string]part{
		"train": training, "training": training, "tra": training, "trn": training,
		"test": testing, "testing": testing, "t10k": testing, "tes": testing, "tst": testing,
		"val": validating, "valid": validating, "validation": validating,
	}
	contentWords = map[string]content{
		"x": inputs, "images": inputs, "image": inputs, "imgs": inputs, "img": inputs,
		"data": inputs, "features": inputs, "inputs": inputs,
		"y": labels, "labels": labels, "label": labels, "lbls": labels, "targets": labels, "target": labels,
	}
	families = map[string]string{
		".npy": numpyFamily, ".npz": numpyFamily, ".csv": textFamily, ".tsv": textFamily,
		".pkl": foreignFamily, ".arff": foreignFamily, ".mat": foreignFamily, ".parquet": foreignFamily,
		".libsvm": foreignFamily, ".svm": foreignFamily, ".h5": foreignFamily, ".hdf5": foreignFamily,
		".xlsx": foreignFamily, ".xls": foreignFamily,
	}

	idxName = regexp.MustCompile(`(images|labels)[-_.]?(?:idx\d?|ubyte).*`)
	// joinedPart finds the word in a name like xtrain or mnisttest.
	joinedPart = regexp.MustCompile(`^(.*)(train|t10k)(?:ing)?(.*)$|^(.*)(test)(?:ing)?(.*)$`)
)

// A name is what a file or an array is called, taken apart.
type name struct {
	stem    string // the words that have no meaning here, which the files of a set share
	prefix  string // those of them that come before the part
	part    part
	content content
	family  string
}

func parseName(path string) name {
	base := strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".gz")
	extension := filepath.Ext(base)
	n := name{family: families[extension]}
	if n.family == unknownFamily && idxName.MatchString(base) {
		n.family = idxFamily
		base = idxName.ReplaceAllString(base, " $1")
	} else if partWords[strings.TrimPrefix(extension, ".")] == unnamedPart {
		base = strings.TrimSuffix(base, extension)
	}
	words := splitWords(base)
	if !slices.ContainsFunc(words, func(word string) bool { return partWords[word] != unnamedPart }) {
		words = splitWords(joinedPart.ReplaceAllString(base, "$1$4 $2$5 $3$6"))
	}
	var stem []string
	for _, word := range words {
		switch {
		case partWords[word] != unnamedPart && n.part == unnamedPart:
			n.part = partWords[word]
			n.prefix = strings.Join(stem, "-")
		case contentWords[word] != unnamedContent:
			n.content = max(n.content, contentWords[word]) // data_labels is labels
		default:
			stem = append(stem, word)
		}
	}
	n.stem = strings.Join(stem, "-")
	return n
}

func splitWords(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// partOfFolder returns the part that a folder such as train or testSet is for, if its name says no more than that.
func partOfFolder(dir string) part {
	if n := parseName(dir); n.stem == "" || n.stem == "set" {
		return n.part
	}
	return unnamedPart
}
