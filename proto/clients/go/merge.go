package eccd

import (
	"bytes"
	"container/list"
	"context"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

// Fewer like calls than this share a Batch with others.
const minBulkRows = 16

// A call is one try of a job.
type call struct {
	job
	ctx     context.Context
	inDoubt bool
	done    chan outcome
	// The request that it waits for, once it has been taken.
	flight *flight
	// Its place in its shape's list, while it waits.
	place *list.Element
}

// A flight is a request that is given up when its last caller leaves.
type flight struct {
	callers int
	cancel  func()
}

// A shape is the waiting calls that could share a Bulk request.
type shape struct {
	name  string
	calls list.List
	place *list.Element
}

// A merger merges the calls that wait while other requests are in flight. There is no timer.
type merger struct {
	session *session
	mu      sync.Mutex
	shapes  map[string]*shape
	// The shapes, the oldest first.
	order   list.List
	senders int
	// A sender is about to take calls, so no other need start.
	isGathering bool
}

func (m *merger) run(ctx context.Context, j *job, inDoubt bool) (any, *Error) {
	c := &call{job: *j, ctx: ctx, inDoubt: inDoubt, done: make(chan outcome, 1)}
	m.mu.Lock()
	like := m.shapes[j.shape]
	if like == nil {
		like = &shape{name: j.shape}
		m.shapes[j.shape], like.place = like, m.order.PushBack(like)
	}
	c.place = like.calls.PushBack(c)
	m.wake()
	m.mu.Unlock()

	select {
	case o := <-c.done:
		return o.answer, o.err
	case <-ctx.Done():
		m.mu.Lock()
		defer m.mu.Unlock()
		if f := c.flight; f != nil {
			if f.callers--; f.callers == 0 {
				f.cancel()
			}
		}
		if c.place != nil {
			m.remove(like, c)
		}
		return nil, ended(ctx)
	}
}

func (m *merger) remove(like *shape, c *call) {
	like.calls.Remove(c.place)
	c.place = nil
	if like.calls.Len() == 0 {
		m.order.Remove(like.place)
		delete(m.shapes, like.name)
	}
}

func (m *merger) wake() {
	if len(m.shapes) > 0 && !m.isGathering && m.senders < m.session.maxInFlight {
		m.senders++
		m.isGathering = true
		go m.work()
	}
}

func (m *merger) work() {
	// Lets the goroutines that were woken together add their calls.
	runtime.Gosched()
	m.mu.Lock()
	calls := m.take()
	m.isGathering = false
	m.wake()
	m.mu.Unlock()

	m.send(m.repeatable(calls))

	m.mu.Lock()
	m.senders--
	m.wake()
	m.mu.Unlock()
}

// take gives the oldest shape alone if it has enough calls, or else a mix of the rare ones.
func (m *merger) take() (calls []*call) {
	limits := m.session.limits.Load()
	room := limits.size
	for place := m.order.Front(); place != nil; {
		like := place.Value.(*shape)
		place = place.Next()
		isBulk := like.name != "" && like.calls.Len() >= minBulkRows
		if isBulk && len(calls) > 0 {
			continue
		}
		for before := len(calls); like.calls.Len() > 0; {
			c := like.calls.Front().Value.(*call)
			if room -= c.size(); len(calls) > 0 && room < 0 || len(calls) == limits.jobs {
				if len(calls) > before {
					m.order.MoveToBack(like.place)
				}
				return calls
			}
			m.remove(like, c)
			// From now on the caller may leave, and change its bytes.
			c.cells = slices.Clone(c.cells)
			for i := range c.cells {
				c.cells[i].value = bytes.Clone(c.cells[i].value)
			}
			calls = append(calls, c)
		}
		if isBulk {
			break
		}
	}
	return calls
}

// repeatable leaves out, and answers, the signatures that must not be asked for again.
func (m *merger) repeatable(calls []*call) (cleared []*call) {
	obstacles := map[string]*Error{}
	for _, c := range calls {
		if c.inDoubt && c.signingKey != "" {
			err, isKnown := obstacles[c.signingKey]
			if !isKnown {
				ctx, cancel := m.whileAwaited(slices.DeleteFunc(slices.Clone(calls), func(other *call) bool {
					return !other.inDoubt || other.signingKey != c.signingKey
				}))
				err = m.session.obstacle(ctx, c.signingKey)
				obstacles[c.signingKey] = err
				cancel()
			}
			if err != nil {
				c.done <- outcome{err: err}
				continue
			}
		}
		cleared = append(cleared, c)
	}
	return cleared
}

func (c *call) hasLeft() bool { return c.ctx.Err() != nil }

// whileAwaited gives a context that ends once all the callers have left.
func (m *merger) whileAwaited(calls []*call) (context.Context, func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var latest time.Time
	f := &flight{}
	for _, c := range calls {
		if !c.hasLeft() {
			c.flight = f
			f.callers++
			if deadline, _ := c.ctx.Deadline(); deadline.After(latest) {
				latest = deadline
			}
		}
	}
	ctx, cancel := context.WithDeadline(context.Background(), latest)
	f.cancel = cancel
	return ctx, cancel
}

func (m *merger) send(calls []*call) {
	calls = slices.DeleteFunc(calls, (*call).hasLeft)
	if len(calls) == 0 {
		return
	}
	isShared := len(calls) > 1
	calls, outcomes, err := m.request(calls)
	var crowded []*call
	for i, c := range calls {
		o := outcome{err: err}
		if err == nil {
			o = outcomes[i]
		}
		if o.err.isAboutSize() && isShared {
			crowded = append(crowded, c)
		} else {
			c.done <- o
		}
	}
	m.send(crowded[:len(crowded)/2])
	m.send(crowded[len(crowded)/2:])
}

// request also gives the calls that the outcomes or the error are for: those that were still wanted.
func (m *merger) request(calls []*call) ([]*call, []outcome, *Error) {
	ctx, cancel := m.whileAwaited(calls)
	defer cancel()
	post := func(route string, encode func([]*call) []byte, answer any) *Error {
		e := exchange{route: route, body: encode(calls), jobs: len(calls), answer: answer}
		e.revise = func() []byte {
			if calls = slices.DeleteFunc(calls, (*call).hasLeft); len(calls) == 0 {
				cancel()
			} else if len(calls) < e.jobs {
				// The body's length is fixed by now. Fewer calls are shorter, and JSON may end in spaces.
				body := encode(calls)
				return append(body, bytes.Repeat([]byte(" "), max(0, len(e.body)-len(body)))...)
			}
			return nil
		}
		return m.session.post(ctx, e)
	}
	first := calls[0]
	if len(calls) == 1 || first.shape == "" || slices.ContainsFunc(calls, func(c *call) bool { return c.shape != first.shape }) {
		var answer batchAnswer
		if err := post("POST /v1/batch", func(calls []*call) []byte { return encodeBatch(jobsOf(calls)) }, &answer); err != nil {
			return calls, nil, err
		}
		outcomes, err := answer.outcomes(jobsOf(calls))
		return calls, outcomes, err
	}
	var answer bulkAnswer
	if err := post("POST /v1/bulk", encodeRows, &answer); err != nil {
		return calls, nil, err
	}
	outcomes, err := answer.outcomes(first.answer, len(calls))
	return calls, outcomes, err
}

func jobsOf(calls []*call) []*job {
	jobs := make([]*job, len(calls))
	for i, c := range calls {
		jobs[i] = &c.job
	}
	return jobs
}

// encodeRows makes a Bulk request of calls of one shape.
func encodeRows(calls []*call) []byte {
	first := calls[0]
	shared := first.job
	shared.cells = nil
	var columns []column
	for i, one := range first.cells {
		values := make([][]byte, len(calls))
		for row, c := range calls {
			values[row] = c.cells[i].value
		}
		// The server prepares a shared key once. Secrets are never compared.
		isCandidate := strings.HasSuffix(one.field.name, "public_key") && len(shared.cells)+1 < len(first.cells)
		if isCandidate && !slices.ContainsFunc(values, func(v []byte) bool { return !bytes.Equal(v, one.value) }) {
			shared.cells = append(shared.cells, one)
		} else {
			columns = append(columns, column{one.field, values})
		}
	}
	return encodeBulk(&shared, columns)
}
