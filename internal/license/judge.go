package license

import (
	"context"
	"fmt"
	"strings"

	"github.com/vulngraph/vulngraph/internal/license/spdx"
	"github.com/vulngraph/vulngraph/internal/safetext"
)

const (
	// Section is the name of the snapshot section that holds what Train returns.
	Section = "license"
	// MaxTextBytes bounds a licence text. The GPL has 35 KB, and a large
	// program's collected notices a few hundred.
	MaxTextBytes = 2 << 20

	maxQuoteLength = 400
	// minProseWords tells a licence pasted into a metadata field from a name.
	minProseWords = 8
)

// Options are the parts of a Judge.
type Options struct {
	// Rules is the policy, from ReadRules.
	Rules []Reading
	// Data returns the snapshot's Section, or nil if it has none. It is called
	// at most once, and only for a text or an id that is not well known. Data
	// itself may be nil.
	Data func() ([]byte, error)
	// Advisor is optional.
	Advisor Advisor
}

// Judge applies one policy. It remembers its answers, and is safe for
// concurrent use.
type Judge struct {
	policy  policy
	advisor Advisor

	declarations  memo[assessment]
	texts         memo[assessment]
	consultations memo[Consultation]
}

// assessment is the offline result, and what to ask a model about.
type assessment struct {
	Result
	question string
}

// NewJudge returns a judge. It does no work until it is asked.
func NewJudge(options Options) *Judge {
	return &Judge{policy: options.Rules, advisor: options.Advisor}
}

// Declared judges what a package's metadata says: an SPDX expression, a common
// spelling, a trove classifier, or a whole licence pasted into the field.
func (j *Judge) Declared(ctx context.Context, field string) Result {
	return j.finish(ctx, j.declarations.get(field, func() (assessment, bool) { return j.assessDeclared(field), true }))
}

// Text judges the content of a licence file, which must be UTF-8.
func (j *Judge) Text(ctx context.Context, text string) Result {
	return j.finish(ctx, j.texts.get(text, func() (assessment, bool) { return j.assessText(text), true }))
}

func (j *Judge) finish(ctx context.Context, a assessment) Result {
	if a.question == "" {
		return a.Result
	}
	return j.consult(ctx, a.question, a.Result)
}

func (j *Judge) assessDeclared(field string) assessment {
	field = strings.TrimSpace(field)
	if Undeclared(field) {
		return unjudged("no licence is declared")
	}
	if file, ok := ReferencedFile(field); ok {
		return unjudged(fmt.Sprintf("the licence is in the file %q, which must be judged instead", safetext.Line(file, 100)))
	}
	expression, err := spdx.Parse(field)
	if err == nil {
		result := j.evaluate(expression)
		result.SPDX = safetext.Line(expression.String(), spdx.MaxExpressionBytes)
		return assessment{result, result.SPDX}
	}
	if len(strings.Fields(field)) >= minProseWords {
		return j.assessText(field)
	}
	a := unjudged("not a licence expression: " + safetext.Line(err.Error(), maxQuoteLength))
	a.Evidence = safetext.Line(field, maxQuoteLength)
	return a
}

func unjudged(reason string) assessment {
	return assessment{Result: Result{Verdict: Review, PolicyID: DefaultPolicyID, Method: MethodNone, Evidence: reason, Reason: reason}}
}

// Undeclared reports whether a metadata field is empty, or one of the words
// that tools write for a licence they did not find.
func Undeclared(field string) bool {
	switch strings.ToUpper(strings.TrimSpace(field)) {
	case "", "NOASSERTION", "NONE", "UNKNOWN":
		return true
	default:
		return false
	}
}

// ReferencedFile returns the file that npm's "SEE LICENSE IN file" names. The
// name is the package's own word, and may point outside its folder.
func ReferencedFile(field string) (string, bool) {
	const length = len("SEE LICENSE IN ")
	field = strings.TrimSpace(field)
	if len(field) <= length || !strings.EqualFold(field[:length], "SEE LICENSE IN ") && !strings.EqualFold(field[:length], "SEE LICENCE IN ") {
		return "", false
	}
	return strings.Trim(field[length:], ` "'<>`), true
}

func (j *Judge) assessText(string) assessment {
	return unjudged("there is no licence data to judge a text by")
}
