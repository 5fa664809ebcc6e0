package library

import (
	"math"
	"slices"

	"github.com/vulngraph/vulngraph/internal/license/prose"
	"github.com/vulngraph/vulngraph/internal/license/trait"
)

// The first buckets after biasBucket are the topics'. Words are hashed into the rest.
const (
	// Each topic has a bucket for each stance, and one for any but an aside.
	bucketsPerTopic  = uint32(prose.StanceCount) + 1
	grantBucket      = biasBucket + 1
	firstTopicBucket = grantBucket + 1
	firstTraitBucket = firstTopicBucket + uint32(prose.TopicCount)*bucketsPerTopic
	firstWordBucket  = firstTraitBucket + 16

	// topicLength is the length of a vector's topics, where that of its words is one.
	topicLength = 0.5
	// governedWords is how far "not", "must" and "only" colour what follows.
	governedWords = 6
)

// features returns the sorted buckets of a clause, each once.
func features(clause prose.Passage) []uint32 {
	found := appendTopics(make([]uint32, 0, 3*len(clause.Words)), clause)
	cues := clause.Cues()
	var previous, governor, lastCue, lastTwoCues prose.Token
	reach := 0
	for i := range clause.Words {
		if clause.Label(i) {
			continue
		}
		stem := clause.Stem(i)
		found = append(found, bucketOf(stem.Mix(0)))
		if previous != 0 {
			found = append(found, bucketOf(previous.Mix(stem)))
		}
		previous = stem
		if reach > 0 {
			found, reach = append(found, bucketOf(governor.Mix(stem))), reach-1
		}
		if cues[i] == '_' {
			continue
		}
		// The clause's skeleton: runs of two and three cues, whatever lies between.
		cue := prose.Token(cues[i])
		if lastTwoCues != 0 {
			found = append(found, bucketOf(lastTwoCues.Mix(cue)))
		}
		if lastCue != 0 {
			lastTwoCues = lastCue.Mix(cue)
			found = append(found, bucketOf(lastTwoCues))
		}
		lastCue = cue
		if g := governorOf(cues[i]); g != 0 {
			governor, reach = g, governedWords
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// governorOf groups the cues that negate, that oblige and that confine.
func governorOf(cue byte) prose.Token {
	switch cue {
	case 'n', 'N', 'x':
		return 'n'
	case 'm', 'q':
		return 'm'
	case 'o':
		return 'o'
	default:
		return 0
	}
}

func appendTopics(found []uint32, clause prose.Passage) []uint32 {
	for _, mention := range clause.Mentions() {
		first := firstTopicBucket + uint32(mention.Topic)*bucketsPerTopic
		found = append(found, first+uint32(mention.Stance))
		if mention.Stance != prose.Aside {
			found = append(found, first+uint32(prose.StanceCount))
		}
	}
	if clause.Grants() {
		found = append(found, grantBucket)
	}
	if stated, ok := clause.Restriction(); ok {
		found = append(found, firstTraitBucket+uint32(slices.Index(trait.All(), stated)))
	}
	return found
}

func bucketOf(token prose.Token) uint32 {
	return firstWordBucket + uint32(token>>32)%(buckets-firstWordBucket)
}

func union(sets [][]uint32) []uint32 {
	all := slices.Concat(sets...)
	slices.Sort(all)
	return slices.Compact(all)
}

// part is the topics or the words of a vector, and the length that they are scaled to.
type part struct {
	features []uint32
	length   float64
}

func partsOf(features []uint32) [2]part {
	words, _ := slices.BinarySearch(features, firstWordBucket)
	return [2]part{{features[:words], topicLength}, {features[words:], 1}}
}

// scale takes the sum of the squares of the part's rarities.
func (p part) scale(squares int64) float64 { return p.length / math.Sqrt(float64(max(squares, 1))) }
