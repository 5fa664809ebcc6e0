package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vulngraph/vulngraph/internal/license"
	"github.com/vulngraph/vulngraph/internal/safetext"
)

// MaxStoredRules is how many of Qdrant's policies join one question.
const MaxStoredRules = 8

type pointQuery struct {
	Query       vector `json:"query"`
	Limit       int    `json:"limit"`
	WithPayload bool   `json:"with_payload"`
}

type batchQuery struct {
	Searches []pointQuery `json:"searches"`
}

type point struct {
	// ID is a number or a UUID.
	ID      jsontext.Value `json:"id"`
	Payload struct {
		PolicyID string `json:"policy_id"`
		Text     string `json:"text"`
	} `json:"payload"`
}

type batchReply struct {
	Result []struct {
		Points []point `json:"points"`
	} `json:"result"`
}

// ranked is a stored rule and its place in one passage's results. Places are
// compared, not scores, whose direction depends on the collection's metric.
type ranked struct {
	rule
	place int
}

// storedRules finds the team's policies that are nearest to any passage.
func (a *Advisor) storedRules(ctx context.Context, vectors []vector) ([]rule, error) {
	var found []ranked
	path := "/collections/" + url.PathEscape(a.qdrant.name) + "/points/query/batch"
	for batch := range slices.Chunk(vectors, embeddingBatch) {
		var request batchQuery
		for _, v := range batch {
			request.Searches = append(request.Searches, pointQuery{Query: v, Limit: MaxStoredRules, WithPayload: true})
		}
		more, err := post(ctx, a.qdrant, path, request, batchReply.rules)
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	slices.SortStableFunc(found, func(x, y ranked) int { return cmp.Compare(x.place, y.place) })
	var rules []rule
	for _, f := range found {
		if len(rules) < MaxStoredRules && !slices.Contains(rules, f.rule) {
			rules = append(rules, f.rule)
		}
	}
	return rules, nil
}

func (r batchReply) rules() ([]ranked, error) {
	var found []ranked
	for _, search := range r.Result {
		for place, p := range search.Points {
			id, text := strings.Trim(string(p.ID), `"`), safetext.Line(p.Payload.Text, license.MaxSentenceBytes)
			if text == "" {
				return nil, fmt.Errorf(`point %s has no "text" in its payload`, id)
			}
			found = append(found, ranked{rule{"qdrant:" + safetext.Line(cmp.Or(p.Payload.PolicyID, id), 80), text}, place})
		}
	}
	if len(found) == 0 {
		return nil, errors.New("the collection holds no policy")
	}
	return found, nil
}
