package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// A choice is a flag that takes one of some names.
type choice struct {
	name    string
	choices []string
}

// choiceFlag takes the default first.
func choiceFlag(flags *pflag.FlagSet, flag, usage string, choices ...string) *choice {
	c := &choice{choices[0], choices}
	flags.Var(c, flag, usage+": "+strings.Join(choices, ", "))
	return c
}

func (*choice) Type() string     { return "name" }
func (c *choice) String() string { return c.name }

func (c *choice) Set(name string) error {
	if !slices.Contains(c.choices, name) {
		return errors.New("choose from " + strings.Join(c.choices, ", "))
	}
	c.name = name
	return nil
}
