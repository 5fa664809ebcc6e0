package library

import (
	"slices"

	"github.com/vulngraph/vulngraph/internal/license/prose"
)

const (
	// maxRepeats is how many places of a repeated phrase are tried.
	maxRepeats = 6
	// lookBack and maxInsertedWords bound what may lie between two blocks of one match.
	lookBack         = 24
	maxInsertedWords = 600
	// maxRefinedWords bounds a gap in which single common words are still paired.
	maxRefinedWords = 24
)

// template is a known text, indexed for alignment.
type template struct {
	tokens   []prose.Token
	required int
	places   map[uint32][]int32
}

func (l *Library) template(i int) *template {
	e := &l.entries[i]
	e.once.Do(func() {
		tokens := l.tokens(e)
		e.template = &template{tokens, requiredLength(tokens), make(map[uint32][]int32, len(tokens))}
		for place, shingle := range shinglesOf(tokens) {
			if places := e.template.places[shingle]; len(places) < maxRepeats {
				e.template.places[shingle] = append(places, int32(place))
			}
		}
	})
	return e.template
}

// block is a run of equal words: at text in the text, at known in the template.
type block struct{ text, known, length int }

func (b block) textEnd() int  { return b.text + b.length }
func (b block) knownEnd() int { return b.known + b.length }

// after drops the words of b that the template has before the end of earlier.
func (b block) after(earlier block) block {
	overlap := max(earlier.knownEnd()-b.known, 0)
	return block{b.text + overlap, b.known + overlap, b.length - overlap}
}

// align finds each copy of the template in a text.
func (t *template) align(tokens []prose.Token, shingles []uint32) []Match {
	var matches []Match
	for _, chain := range chains(t.tile(tokens, shingles)) {
		if match := t.match(tokens, chain); match.Coverage >= minCoverage {
			matches = append(matches, match)
		}
	}
	return matches
}

// tile covers the text from left to right with the longest runs that the template has too.
func (t *template) tile(tokens []prose.Token, shingles []uint32) []block {
	var blocks []block
	expected := 0
	for at := 0; at < len(shingles); {
		var best block
		for _, place := range t.places[shingles[at]] {
			b := block{text: at, known: int(place)}
			for b.textEnd() < len(tokens) && b.knownEnd() < len(t.tokens) && tokens[b.textEnd()] == t.tokens[b.knownEnd()] {
				b.length++
			}
			if b.length > best.length || b.length == best.length && best.known < expected {
				best = b
			}
		}
		if best.length > 0 {
			blocks, expected = append(blocks, best), best.knownEnd()
		}
		at += max(best.length, 1)
	}
	return blocks
}

// chains joins blocks that are in the same order in text and template, best chain first.
func chains(blocks []block) [][]block {
	scores, previous, order := make([]int, len(blocks)), make([]int, len(blocks)), make([]int, len(blocks))
	for i, b := range blocks {
		scores[i], previous[i], order[i] = b.length, -1, i
		for j := i - 1; j >= max(i-lookBack, 0); j-- {
			next := b.after(blocks[j])
			inserted, skipped := next.text-blocks[j].textEnd(), next.known-blocks[j].knownEnd()
			score := scores[j] + next.length - min(inserted, 40)/2 - min(skipped, 40)/4
			if next.length > 0 && inserted <= maxInsertedWords && score > scores[i] {
				scores[i], previous[i] = score, j
			}
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return scores[b] - scores[a] })
	used := make([]bool, len(blocks))
	var found [][]block
	for _, last := range order {
		var chain []block
		for i := last; i >= 0 && !used[i]; i = previous[i] {
			used[i] = true
			if previous[i] >= 0 {
				chain = append(chain, blocks[i].after(blocks[previous[i]]))
			} else {
				chain = append(chain, blocks[i])
			}
		}
		if slices.Reverse(chain); len(chain) > 0 {
			found = append(found, chain)
		}
	}
	return found
}

func (t *template) match(tokens []prose.Token, chain []block) Match {
	first, last := chain[0], chain[len(chain)-1]
	if float64(last.knownEnd()-first.known) < minCoverage*float64(t.required) {
		return Match{}
	}
	blocks := []block{first}
	for i, b := range chain[1:] {
		blocks = append(t.refine(blocks, tokens, chain[i], b), b)
	}
	match := Match{Start: first.text, End: last.textEnd()}
	found, required := 0, 0
	before := block{text: first.text}
	for _, b := range append(blocks, block{text: last.textEnd(), known: max(t.required, last.knownEnd())}) {
		if b.text > before.textEnd() || b.known > before.knownEnd() {
			match.Edits = append(match.Edits, Edit{
				Start: before.textEnd(), End: b.text, Missing: t.tokens[before.knownEnd():b.known],
				Before: t.token(before.knownEnd() - 1), After: t.token(b.known),
			})
		}
		found += b.length
		required += max(min(b.knownEnd(), t.required)-b.known, 0)
		before = b
	}
	match.Coverage = float64(required) / float64(t.required)
	match.score = 2*found - 3*(t.required-required) - min(match.End-match.Start-found, found/2)
	return match
}

func (t *template) token(place int) prose.Token {
	if place < 0 || place >= len(t.tokens) {
		return 0
	}
	return t.tokens[place]
}

// refine pairs the words of a short gap between two blocks, longest common run first.
func (t *template) refine(blocks []block, tokens []prose.Token, left, right block) []block {
	if right.text-left.textEnd() > maxRefinedWords || right.known-left.knownEnd() > maxRefinedWords {
		return blocks
	}
	var best block
	for text := left.textEnd(); text < right.text; text++ {
		for known := left.knownEnd(); known < right.known; known++ {
			b := block{text: text, known: known}
			for b.textEnd() < right.text && b.knownEnd() < right.known && tokens[b.textEnd()] == t.tokens[b.knownEnd()] {
				b.length++
			}
			// A lone "the" or "of" is more likely part of a name than the same word.
			if b.length > best.length && (b.length > 1 || !tokens[text].Is(prose.Glue)) {
				best = b
			}
		}
	}
	if best.length == 0 {
		return blocks
	}
	return t.refine(append(t.refine(blocks, tokens, left, best), best), tokens, best, right)
}
