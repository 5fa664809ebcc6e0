// Package sets drops the repeats from a list. Both functions reuse its memory.
package sets

import (
	"cmp"
	"slices"
)

// Sorted returns the distinct items in ascending order.
func Sorted[T cmp.Ordered](items []T) []T {
	slices.Sort(items)
	return slices.Compact(items)
}

// Distinct returns the distinct items in the order in which they first appear.
func Distinct[T comparable](items []T) []T {
	seen := make(map[T]bool, len(items))
	return slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}
