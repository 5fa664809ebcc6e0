package lockfile

import (
	"errors"
	"fmt"
)

// ErrEmpty is the cause where a file holds nothing, as after a failed download or export.
var ErrEmpty = errors.New("the file is empty")

// Error says why a file could not be read whole.
type Error struct {
	Path string
	// Line is 0 where the fault has no place in the file.
	Line  int
	Cause string
	// Hint says what to do next.
	Hint string

	wrapped error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Path + ": " + e.Cause
	}
	return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Cause)
}

// Unwrap returns ErrEmpty or the file system's error, if one is the cause.
func (e *Error) Unwrap() error { return e.wrapped }

// errorf reports damage at a line.
func (s *source) errorf(line int, format string, args ...any) *Error {
	return &Error{Path: s.path, Line: line, Cause: fmt.Sprintf(format, args...), Hint: s.kind.repairHint()}
}

func (s *source) empty() *Error {
	hint := s.kind.repairHint()
	if s.kind == Requirements {
		hint = "write the requirements into it, or a # comment if there are none"
	}
	return &Error{Path: s.path, Line: 1, Cause: ErrEmpty.Error(), Hint: hint, wrapped: ErrEmpty}
}

// wrongKind reports a file that is not of the format its name promises.
func (s *source) wrongKind(line int, evidence string) *Error {
	return &Error{
		Path: s.path, Line: line,
		Cause: fmt.Sprintf("not a %s file: %s", s.kind, evidence),
		Hint:  "name its real format with --as, or " + s.kind.repairHint(),
	}
}

// tooNew reports a format version that may hold entries the reader would miss.
func (s *source) tooNew(line int, found, newest string) *Error {
	return &Error{
		Path: s.path, Line: line,
		Cause: fmt.Sprintf("format version %.40s is newer than this program reads (up to %s)", found, newest),
		Hint:  "upgrade vulngraph, or check a CycloneDX or SPDX export of the project",
	}
}

// overLimit reports a file that is past one of the limits.
func (s *source) overLimit(line int, what string, limit int) *Error {
	return &Error{
		Path: s.path, Line: line,
		Cause: fmt.Sprintf("over the limit on %s (%d)", what, limit),
		Hint:  "make sure that this is a real dependency file; if it is, split it and check the parts",
	}
}
