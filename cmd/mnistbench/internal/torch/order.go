package torch

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A safetensors file keeps no order. Layers that differ only in their numbers, such as fc1 and fc2, are a family and
// run by those numbers. The families' own order has to follow from their widths.

// mostFamilies bounds the search through their orders.
const mostFamilies = 8

var digits = regexp.MustCompile(`\d+`)

func (l Linear) family() string { return digits.ReplaceAllString(l.Name, "") }

func (l Linear) numbers() (numbers []int) {
	for _, text := range digits.FindAllString(l.Name, -1) {
		number, _ := strconv.Atoi(text) // one that is too large counts as the largest
		numbers = append(numbers, number)
	}
	return numbers
}

func describe(layers []Linear) string {
	const most = 12
	var texts []string
	for _, l := range layers[:min(most, len(layers))] {
		texts = append(texts, l.String())
	}
	if len(layers) > most {
		texts = append(texts, "…")
	}
	return strings.Join(texts, ", ")
}

// fit reports whether each layer takes what the one before gives.
func fit(layers []Linear) bool {
	for i := 1; i < len(layers); i++ {
		if layers[i-1].outputs() != layers[i].inputs() {
			return false
		}
	}
	return true
}

func inGivenOrder(layers []Linear, names []string) (ordered []Linear, err error) {
	for _, name := range names {
		i := slices.IndexFunc(layers, func(l Linear) bool { return l.Name == strings.TrimSpace(name) })
		if i < 0 {
			return nil, fmt.Errorf("--layers has %q, but the file has %s", name, describe(layers))
		}
		ordered = append(ordered, layers[i])
	}
	if len(ordered) == 0 || !fit(ordered) {
		return nil, fmt.Errorf("--layers: the widths of %s do not fit together", describe(ordered))
	}
	return ordered, nil
}

func inOnlyOrder(layers []Linear) ([]Linear, error) {
	slices.SortStableFunc(layers, func(a, b Linear) int { return slices.Compare(a.numbers(), b.numbers()) })
	byName := map[string][]Linear{}
	for _, l := range layers {
		byName[l.family()] = append(byName[l.family()], l)
	}
	var orders [][]Linear
	if len(byName) <= mostFamilies {
		orders = chains(nil, slices.Collect(maps.Values(byName)))
	}
	if len(orders) > 1 {
		// An autoencoder's layers make a ring, which begins with the encoder.
		orders = slices.DeleteFunc(orders, func(order []Linear) bool {
			return !strings.Contains(strings.ToLower(order[0].Name), "enc")
		})
	}
	if len(orders) == 1 {
		return orders[0], nil
	}
	return nil, fmt.Errorf("the names and widths of %s do not tell their order: "+
		"if they run one after another, list them so with --layers", describe(layers))
}

// chains returns every way to put the families after start so that the widths fit.
func chains(start []Linear, families [][]Linear) (all [][]Linear) {
	if !fit(start) {
		return nil
	}
	if len(families) == 0 {
		return [][]Linear{start}
	}
	for i, family := range families {
		all = append(all, chains(slices.Concat(start, family), slices.Concat(families[:i], families[i+1:]))...)
	}
	return all
}

// touching reports for each layer but the last whether the next one follows it in an nn.Sequential with no module
// between. An nn.ModuleList has such numbers too, but no gaps for activations anywhere.
func touching(layers []Linear) []bool {
	steps := make([]int, len(layers)-1) // from a layer's place in its container to the next one's, or 0
	isSequential := map[string]bool{}
	for i := range steps {
		container, own := split(layers[i].Name)
		nextContainer, next := split(layers[i+1].Name)
		place, err := strconv.Atoi(own)
		nextPlace, nextErr := strconv.Atoi(next)
		if container == nextContainer && cmp.Or(err, nextErr) == nil {
			steps[i] = nextPlace - place
			isSequential[container] = isSequential[container] || steps[i] > 1
		}
	}
	touch := make([]bool, len(steps))
	for i, step := range steps {
		container, _ := split(layers[i].Name)
		touch[i] = step == 1 && isSequential[container]
	}
	return touch
}
