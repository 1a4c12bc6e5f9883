package web

import (
	"maps"
	"slices"
)

// Patterns lists the routes, so that none is left out of the test of who may use them.
func Patterns() []string { return slices.Sorted(maps.Keys(new(console).routes())) }
