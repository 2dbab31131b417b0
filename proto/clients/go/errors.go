package eccd

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"
)

// An Error says why a call or a row failed. Branch on Reason, which is stable.
type Error struct {
	// Code is the name of a gRPC status code, such as INVALID_ARGUMENT.
	Code string `json:"code"`
	// Reason is such as KEY_NOT_FOUND. It is empty if a proxy answered.
	Reason  string `json:"reason"`
	Message string `json:"message"`

	isUnsent   bool
	retryAfter time.Duration
	// From 0 to 1. The callers of one request pause alike, and so are merged again.
	jitter float64
}

func (e *Error) Error() string { return "eccd: " + cmp.Or(e.Reason, e.Code) + ": " + e.Message }

// Retryable says whether the same call may succeed after a pause.
func (e *Error) Retryable() bool { return e.Code == "UNAVAILABLE" || e.Code == "RESOURCE_EXHAUSTED" }

// Is matches [context.DeadlineExceeded], whichever side noticed it, and [context.Canceled].
func (e *Error) Is(target error) bool {
	return target == context.DeadlineExceeded && e.Code == "DEADLINE_EXCEEDED" ||
		target == context.Canceled && e.Reason == "CANCELLED"
}

// Reason gives the reason of the first [Error] that err wraps, or "".
func Reason(err error) string {
	var e *Error
	if errors.As(err, &e) {
		return e.Reason
	}
	return ""
}

func (e *Error) has(reasons ...string) bool { return e != nil && slices.Contains(reasons, e.Reason) }

// isPassing also holds for a job whose token ended amid its request, since a login may give another.
func (e *Error) isPassing() bool { return e.Retryable() || e.has("INVALID_TOKEN") && !e.isUnsent }

// isAboutSize says that the job has not run, and might pass with fewer beside it.
func (e *Error) isAboutSize() bool {
	return e.has("BODY_TOO_LARGE", "TOO_MANY_JOBS", "RESPONSE_TOO_LARGE")
}

// unsent gives the same error, of a call that cannot have run.
func (e Error) unsent() *Error {
	e.isUnsent = true
	return &e
}

// errNotRepeatable ends the tries of a call, which then fails with the error of the last one.
var errNotRepeatable = newError("ABORTED", "", "the job must not run twice")

func newError(code, reason, message string) *Error {
	return &Error{Code: code, Reason: reason, Message: message}
}

// ended is the error of a context that is done, or whose deadline has passed.
func ended(ctx context.Context) *Error {
	if ctx.Err() == context.Canceled {
		return newError("CANCELLED", "CANCELLED", "the caller has left")
	}
	return newError("DEADLINE_EXCEEDED", "TIMED_OUT", "no answer came in time")
}

func closed() *Error { return newError("CANCELLED", "CLIENT_CLOSED", "the client has been closed") }

func badAnswer() *Error {
	return newError("INTERNAL", "BAD_ANSWER", "the answer does not fit the request")
}

func badOptions(message string) *Error {
	return newError("INVALID_ARGUMENT", "INVALID_OPTIONS", message)
}

func badField(message string) *Error { return newError("INVALID_ARGUMENT", "INVALID_FIELD", message) }
