package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
)

// embeddingBatch is the most inputs that common servers take at once.
const embeddingBatch = 32

// vector has length one.
type vector []float64

func (v vector) dot(other vector) float64 {
	sum := 0.0
	for i := range v {
		sum += v[i] * other[i]
	}
	return sum
}

type embeddingRequest struct {
	Model string   `json:"model,omitzero"`
	Input []string `json:"input"`
}

type embeddingReply struct {
	Data []struct {
		Index     int    `json:"index"`
		Embedding vector `json:"embedding"`
	} `json:"data"`
}

func (a *Advisor) embed(ctx context.Context, texts []string) ([]vector, error) {
	var vectors []vector
	for batch := range slices.Chunk(texts, embeddingBatch) {
		more, err := post(ctx, a.embedding, "/embeddings", embeddingRequest{a.embedding.name, batch},
			func(reply embeddingReply) ([]vector, error) { return reply.vectors(len(batch)) })
		if err != nil {
			return nil, err
		}
		vectors = append(vectors, more...)
	}
	return vectors, nil
}

func (r embeddingReply) vectors(count int) ([]vector, error) {
	if len(r.Data) != count {
		return nil, fmt.Errorf("it has %d vectors for %d texts", len(r.Data), count)
	}
	vectors := make([]vector, count)
	for _, item := range r.Data {
		length := math.Sqrt(item.Embedding.dot(item.Embedding))
		switch {
		case item.Index < 0 || item.Index >= count || vectors[item.Index] != nil:
			return nil, errors.New("its vectors are not numbered as the texts were")
		case length == 0 || math.IsInf(length, 0):
			return nil, errors.New("a vector is empty, zero or out of range")
		}
		for _, value := range item.Embedding {
			vectors[item.Index] = append(vectors[item.Index], value/length)
		}
	}
	return vectors, nil
}

// nearestPassages shortens a long text to one question: the passages nearest
// in meaning to the rules, which choose in turn, in the order of the text.
func (a *Advisor) nearestPassages(ctx context.Context, passages []string, vectors []vector, rules []rule) ([]string, error) {
	if len(pack(passages)) == 1 || len(rules) == 0 {
		return passages, nil
	}
	texts := make([]string, len(rules))
	for i, r := range rules {
		texts[i] = r.Text
	}
	targets, err := a.embed(ctx, texts)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(slices.Concat(targets, vectors), func(v vector) bool { return len(v) != len(targets[0]) }) {
		return nil, a.embedding.badReply(errors.New("its vectors differ in size; if the model changed, name it with --embedding-model"))
	}
	left := make([]int, len(passages))
	for i := range left {
		left[i] = i
	}
	var chosen []int
	for turn, size := 0, 0; len(left) > 0; turn++ {
		target := targets[turn%len(targets)]
		best := slices.MaxFunc(left, func(x, y int) int { return cmp.Compare(target.dot(vectors[x]), target.dot(vectors[y])) })
		if size += len(passages[best]) + 1; size > MaxPartBytes {
			break
		}
		chosen = append(chosen, best)
		left = slices.DeleteFunc(left, func(i int) bool { return i == best })
	}
	slices.Sort(chosen)
	nearest := make([]string, len(chosen))
	for i, at := range chosen {
		nearest[i] = passages[at]
	}
	return nearest, nil
}
