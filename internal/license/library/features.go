package library

import (
	"math"
	"math/bits"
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

// feature is a bucket, and in the low byte a weight for how many clauses have it.
type feature uint32

func (f feature) bucket() uint32 { return uint32(f >> 8) }
func (f feature) weight() int64  { return int64(f & 0xff) }

// featureOf gives the weight 1 + ln(clauses), in eighths.
func featureOf(bucket uint32, clauses int) feature {
	return feature(bucket<<8 | uint32(8+eighthsOfLog2(uint64(clauses))*11/16))
}

// eighthsOfLog2 is linear between powers of two, and so exact. n is at least 1.
func eighthsOfLog2(n uint64) int {
	whole := bits.Len64(n) - 1
	return 8*whole + int(n<<3>>whole&7)
}

// features returns those of a clause, in order.
func features(clause prose.Passage) []feature {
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
	found = slices.Compact(found)
	once := make([]feature, len(found))
	for i, bucket := range found {
		once[i] = featureOf(bucket, 1)
	}
	return once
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

// union returns the features of a text from those of its clauses.
func union(clauses [][]feature) []feature {
	all := slices.Concat(clauses...)
	slices.Sort(all)
	joined, start := all[:0], 0
	for i, f := range all {
		if i+1 == len(all) || all[i+1] != f {
			joined, start = append(joined, featureOf(f.bucket(), i+1-start)), i+1
		}
	}
	return joined
}

// part is the topics or the words of a vector, and the length that they are scaled to.
type part struct {
	features []feature
	length   float64
}

func partsOf(features []feature) [2]part {
	words, _ := slices.BinarySearch(features, feature(firstWordBucket<<8))
	return [2]part{{features[:words], topicLength}, {features[words:], 1}}
}

// scale takes the sum of the squares of the part's values, each a weight times a rarity.
func (p part) scale(squares int64) float64 { return p.length / math.Sqrt(float64(max(squares, 1))) }
