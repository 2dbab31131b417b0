package eccd

import (
	"context"
	"sync/atomic"
	"time"
)

// The server saves up one second's jobs, so this wait loses none of the rate.
const refillTime = time.Second

// A line is where requests wait when the token's rate is used up. Those that were refused go again
// in order, and before new ones, so that none starves.
type line struct {
	last atomic.Pointer[chan struct{}]
}

func (l *line) send(ctx context.Context, attempt func() *Error) *Error {
	deadline, _ := ctx.Deadline()
	ahead := l.last.Load()
	for hasPlace := false; ; hasPlace = true {
		if ahead != nil {
			if err := await(ctx, *ahead); err != nil {
				return err
			}
		}
		err := attempt()
		if !err.has("RATE_EXCEEDED") {
			return err
		}
		pause := max(err.retryAfter, refillTime)
		if pause >= time.Until(deadline) {
			return err
		}
		if !hasPlace {
			place := make(chan struct{})
			defer close(place)
			ahead = l.last.Swap(&place)
		}
		if err := await(ctx, time.After(pause)); err != nil {
			return err
		}
	}
}

func await[T any](ctx context.Context, event <-chan T) *Error {
	select {
	case <-event:
		return nil
	case <-ctx.Done():
		return ended(ctx)
	}
}
