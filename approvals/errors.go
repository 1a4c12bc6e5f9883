package approvals

import (
	"errors"
	"fmt"
)

// A Code sorts errors by what the caller can do about them.
type Code string

// The codes.
const (
	Invalid         Code = "invalid"         // the input is wrong
	TooLarge        Code = "too_large"       // the input is past a size limit
	TooMany         Code = "too_many"        // too much is pending
	Unauthenticated Code = "unauthenticated" // the credential is unknown
	Forbidden       Code = "forbidden"       // the credential may not do this
	NotFound        Code = "not_found"
	Conflict        Code = "conflict"    // it is too late, or something else came first
	Unavailable     Code = "unavailable" // the store or a chat failed; trying again may help
)

// An Error is a refusal, worded for the person or agent that gets it.
type Error struct {
	Code    Code
	Message string
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an *Error.
func Errorf(code Code, format string, args ...any) error {
	return &Error{code, fmt.Sprintf(format, args...)}
}

// CodeOf returns the code of an error, or "" for nil. Whatever is not a refusal is Unavailable.
func CodeOf(err error) Code {
	if err == nil {
		return ""
	}
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Code
	}
	return Unavailable
}
