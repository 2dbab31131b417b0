package eccd

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"
)

const (
	firstPause   = 50 * time.Millisecond
	longestPause = 2 * time.Second
	// A lone job up to this size leaves without asking for the server's limits.
	smallBytes = 32 << 10
)

// limits says what one request is filled to, and what it can never pass.
type limits struct{ jobs, size, maxSize int }

var ourLimits = limits{jobs: 1024, size: 1 << 20}

// A session makes the requests that merged calls, lists and other calls are made of.
type session struct {
	transport            *transport
	request              func(context.Context, exchange) *Error // the transport's, or a login's
	line                 line
	timeout              time.Duration
	retries, maxInFlight int
	limits               atomic.Pointer[limits]
	knowsLimits          atomic.Bool
}

// retry runs attempt under a deadline, telling it whether an earlier try may have run. What is not
// repeatable is sent at most once.
func (s *session) retry(ctx context.Context, repeatable bool, attempt func(ctx context.Context, inDoubt bool) *Error) *Error {
	if _, has := ctx.Deadline(); !has {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, s.timeout)
		defer cancel()
	}
	deadline, _ := ctx.Deadline()
	var doubt *Error
	for tries, pause := 0, firstPause; ctx.Err() == nil; tries, pause = tries+1, min(2*pause, longestPause) {
		err := attempt(ctx, doubt != nil)
		switch err {
		case nil:
			return nil
		case errNotRepeatable:
			return doubt
		}
		own := *err // the callers of one request must not share it
		wait := own.retryAfter + time.Duration(float64(pause)*(1+own.jitter)/2)
		if !own.isPassing() || !(repeatable || own.isUnsent) || tries >= s.retries || wait >= time.Until(deadline) {
			return &own
		}
		if !own.isUnsent {
			doubt = &own
		}
		await(ctx, time.After(wait))
	}
	return ended(ctx)
}

func (s *session) call(ctx context.Context, route string, request, answer any) *Error {
	route, body, err := encodeCall(route, request)
	if err != nil {
		return err
	}
	return s.request(ctx, exchange{route: route, body: body, answer: answer})
}

func (s *session) learnLimits(ctx context.Context) (limits, *Error) {
	if !s.knowsLimits.Load() {
		var info InfoResponse
		if err := s.call(ctx, "GET /v1/info", InfoRequest{}, &info); err != nil {
			return limits{}, err.unsent()
		}
		if theirs := info.Limits; theirs != nil {
			// A caller's half of the server's queue must hold several requests. So must a token's rate,
			// which caps MaxBatchJobs and may be shared with others.
			s.limits.Store(&limits{
				jobs:    max(1, min(ourLimits.jobs, int(min(theirs.MaxBatchJobs/4, theirs.MaxQueuedJobs/8)))),
				size:    min(ourLimits.size, int(min(theirs.MaxBodyBytes, theirs.MaxQueuedBytes/32))),
				maxSize: int(theirs.MaxBodyBytes),
			})
		}
		s.knowsLimits.Store(true)
	}
	return *s.limits.Load(), nil
}

// obstacle is asked before signing again. It is nil only if the server says that the key is not XMSS.
func (s *session) obstacle(ctx context.Context, name string) *Error {
	var key Key
	err := s.call(ctx, "GET /v1/keys/{name}", GetKeyRequest{Name: name}, &key)
	if err != nil && err.Retryable() {
		return err.unsent()
	}
	if err != nil || key.Algorithm == "" || strings.HasPrefix(key.Algorithm, "xmss") {
		return errNotRepeatable
	}
	return nil
}

func (s *session) bulk(ctx context.Context, shared *job, columns []column) ([]outcome, *Error) {
	var answer bulkAnswer
	rows := len(columns[0].values)
	if err := s.post(ctx, exchange{route: "POST /v1/bulk", body: encodeBulk(shared, columns), jobs: rows, answer: &answer}); err != nil {
		return nil, err
	}
	return answer.outcomes(shared.answer, rows)
}

func (s *session) post(ctx context.Context, e exchange) *Error {
	if s.retries < 0 {
		return s.postOnce(ctx, e)
	}
	return s.line.send(ctx, func() *Error { return s.postOnce(ctx, e) })
}

func (s *session) postOnce(ctx context.Context, e exchange) *Error {
	if e.jobs > 1 || len(e.body) > smallBytes {
		limits, err := s.learnLimits(ctx)
		switch {
		case err != nil:
			return err
		case e.jobs > limits.jobs:
			return newError("OUT_OF_RANGE", "TOO_MANY_JOBS", "the request must be split")
		// The server may hang up on such a body before its refusal can be read.
		case 0 < limits.maxSize && limits.maxSize < len(e.body):
			s.knowsLimits.Store(false)
			return newError("OUT_OF_RANGE", "BODY_TOO_LARGE", fmt.Sprintf("the server takes requests of at most %d bytes", limits.maxSize))
		}
	}
	err := s.request(ctx, e)
	// The server may have been started again with other limits, or the rate changed.
	if err.isAboutSize() || err.has("CONNECTION_FAILED", "RATE_EXCEEDED") {
		s.knowsLimits.Store(false)
	}
	return err
}
