// Package diag defines the coded errors and warnings that every command reports,
// and the exit status that each error code leads to.
package diag

import (
	"errors"
	"fmt"
	"io/fs"
)

// Code names a kind of error or warning. Programs match on it, so a code is
// never renamed or removed.
type Code string

// Message is an error or a warning as the JSON envelope carries it.
type Message struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	// Hint says what to do next.
	Hint string `json:"hint,omitzero"`
}

// Warning returns a message with no hint.
func Warning(code Code, format string, args ...any) Message {
	return Message{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Error is a failure with a code and advice on what to do next.
type Error struct {
	Code Code
	Hint string
	Err  error
}

// Errorf returns a coded error. The format may wrap another error with %w.
func Errorf(code Code, hint, format string, args ...any) *Error {
	return &Error{Code: code, Hint: hint, Err: fmt.Errorf(format, args...)}
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Describe turns any error into a message. One with no code is Internal.
func Describe(err error) Message {
	if coded, ok := errors.AsType[*Error](err); ok {
		return Message{Code: coded.Code, Message: err.Error(), Hint: coded.Hint}
	}
	return Message{Code: Internal, Message: err.Error(), Hint: "run it again; if it fails the same way, report it with this message"}
}

// Is reports whether err carries the code.
func Is(err error, code Code) bool {
	return err != nil && Describe(err).Code == code
}

// Cause drops the operation and path from a file system's error, for a message that names the file itself.
func Cause(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}
