package library

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/vulngraph/vulngraph/internal/license/prose"
	"github.com/vulngraph/vulngraph/internal/license/spdx"
	"github.com/vulngraph/vulngraph/internal/license/trait"
)

const (
	// shingleWords is the length of the phrases that sketches and alignment start from.
	shingleWords = 4
	sketchSize   = 32
	// minTemplateWords keeps out texts too short to tell from a stray sentence.
	minTemplateWords = 12
	// minCoverage is the share of a known text that makes a match.
	minCoverage = 0.7
	// Each round aligns so many likely texts with what is still unmatched. The
	// two bound the work, to a constant number of passes over the text.
	candidatesPerRound = 12
	maxRounds          = 12
	// wellKnownBonus prefers BSD-3-Clause to a one-off copy of it that happens
	// to share a few more words with the text.
	wellKnownBonus = 16
)

// Match is a known licence found in a text.
type Match struct {
	Known
	// Start and End are places among the text's words.
	Start, End int
	// Coverage is the share of the known text's words that were found.
	Coverage float64
	// Edits are all differences between Start and End, and at both edges.
	Edits []Edit
	score int
}

// Edit is one difference: the text has the words from Start up to End where
// the known licence has Missing, between its words Before and After.
type Edit struct {
	Start, End    int
	Missing       []prose.Token
	Before, After prose.Token
}

func tokensOf(text prose.Passage) []prose.Token {
	tokens := make([]prose.Token, len(text.Words))
	for i, word := range text.Words {
		tokens[i] = word.Token
	}
	return tokens
}

func shinglesOf(tokens []prose.Token) []uint32 {
	shingles := make([]uint32, max(len(tokens)-shingleWords+1, 0))
	for i := range shingles {
		shingles[i] = uint32(tokens[i].Mix(tokens[i+1]).Mix(tokens[i+2]).Mix(tokens[i+3]) >> 32)
	}
	return shingles
}

// appendSketch samples a text's shingles evenly. With no text it adds zeros.
func appendSketch(sketches []byte, tokens []prose.Token) []byte {
	shingles := shinglesOf(tokens)
	for i := range sketchSize {
		var sample uint32
		if len(shingles) > 0 {
			sample = shingles[(2*i+1)*len(shingles)/(2*sketchSize)]
		}
		sketches = binary.LittleEndian.AppendUint32(sketches, sample)
	}
	return sketches
}

// requiredLength leaves out the advice on applying a licence, which copies often drop.
func requiredLength(tokens []prose.Token) int {
	closing := tokensOf(prose.Split("end of terms and conditions"))
	for i := len(tokens) / 2; i+len(closing) <= len(tokens); i++ {
		if slices.Equal(tokens[i:i+len(closing)], closing) {
			return i
		}
	}
	return len(tokens)
}

// Identify finds the known licences in a text. They are in order, and do not overlap.
func (l *Library) Identify(text prose.Passage) []Match {
	tokens := tokensOf(text)
	tried := map[int]bool{}
	var matches []Match
	for range maxRounds {
		shingles := shinglesOf(tokens)
		var found []Match
		for _, i := range l.candidates(tokens, shingles, tried) {
			tried[i] = true
			known := l.entries[i].known()
			for _, match := range l.template(i).align(tokens, shingles) {
				match.Known = known
				if term, _ := spdx.Lookup(known.ID); spdx.TraitOf(term.ID) != trait.Unknown {
					match.score += wellKnownBonus
				}
				found = append(found, match)
			}
		}
		if len(found) == 0 {
			break
		}
		slices.SortStableFunc(found, func(a, b Match) int { return b.score - a.score })
		for _, match := range found {
			// A zero token marks a word as taken.
			if span := tokens[match.Start:match.End]; !slices.Contains(span, 0) {
				clear(span)
				matches = append(matches, match)
			}
		}
	}
	slices.SortFunc(matches, func(a, b Match) int { return a.Start - b.Start })
	return matches
}

// candidates returns the untried licences of which the text has the most.
func (l *Library) candidates(tokens []prose.Token, shingles []uint32, tried map[int]bool) []int {
	mask := uint32(1)<<bits.Len(uint(64*len(shingles)+64)) - 1
	present, count := make([]uint64, mask/64+1), 0
	for i, shingle := range shingles {
		if tokens[i] != 0 {
			present[shingle&mask/64] |= 1 << (shingle % 64)
			count++
		}
	}
	if count < minTemplateWords-shingleWords {
		return nil
	}
	type candidate struct{ index, worth int }
	var likely []candidate
	for i := range l.entries {
		hits := 0
		for sketch := l.sketches[4*sketchSize*i:][:4*sketchSize]; len(sketch) > 0; sketch = sketch[4:] {
			sample := binary.LittleEndian.Uint32(sketch)
			hits += int(present[sample&mask/64] >> (sample % 64) & 1)
		}
		if size := len(l.entries[i].words); 2*hits >= sketchSize && size > 0 && !tried[i] {
			// As in a match's score, what is missing counts against what is found.
			likely = append(likely, candidate{i, size * (hits - 3*(sketchSize-hits))})
		}
	}
	slices.SortStableFunc(likely, func(a, b candidate) int { return cmp.Compare(b.worth, a.worth) })
	var chosen []int
	for rank, c := range likely {
		if rank < candidatesPerRound || spdx.TraitOf(l.entries[c.index].known().ID) != trait.Unknown {
			chosen = append(chosen, c.index)
		}
	}
	return chosen
}
