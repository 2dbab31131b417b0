package eccd

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"unicode/utf8"
)

// Columns holds a value for each row under a field's name in the schema, such as "message".
// A nil value fails its row.
type Columns map[string][][]byte

// RowErrors is the error of a [Bulk] that has answered, but for the rows with these numbers.
type RowErrors map[int]*Error

func (e RowErrors) Error() string {
	if len(e) == 0 {
		return "no row failed"
	}
	return fmt.Sprintf("%d rows failed, the first being row %d: %v", len(e), e.first(), e.Unwrap())
}

// Unwrap gives the error of the first row that failed.
func (e RowErrors) Unwrap() error {
	if len(e) == 0 {
		return nil
	}
	return e[e.first()]
}

func (e RowErrors) first() int { return slices.Min(slices.Collect(maps.Keys(e))) }

// Bulk runs the job for each row of the columns, in requests that the server takes. If the error is
// a [RowErrors], the other rows have their answers, and those that failed are zero.
//
// If ctx has no deadline, each request has [Options.Timeout].
func Bulk[R any](ctx context.Context, c *Client, request Job[R], columns Columns) ([]R, error) {
	if c.isClosed.Load() {
		return nil, closed()
	}
	shared, err := splitJob(request)
	if err != nil {
		return nil, err
	}
	listed, err := listColumns(reflect.Indirect(reflect.ValueOf(request)).Type(), columns)
	if err != nil {
		return nil, err
	}
	b := bulk{c.session, shared, listed, make([]outcome, len(listed[0].values))}
	if err := b.run(ctx); err != nil {
		return nil, err
	}
	answers, failed := make([]R, len(b.outcomes)), RowErrors{}
	for row, o := range b.outcomes {
		if o.err != nil {
			failed[row] = o.err
		} else {
			answers[row] = *o.answer.(*R)
		}
	}
	if len(failed) > 0 {
		return answers, failed
	}
	return answers, nil
}

func listColumns(request reflect.Type, columns Columns) (listed []column, _ *Error) {
	fields := fieldsOf(request)
	for name, values := range columns {
		i := slices.IndexFunc(fields, func(f field) bool { return f.name == name })
		if i < 0 {
			return nil, newError("INVALID_ARGUMENT", "UNKNOWN_FIELD", fmt.Sprintf("%s has no field %q", request.Name(), name))
		}
		if fields[i].isText && slices.ContainsFunc(values, func(v []byte) bool { return !utf8.Valid(v) }) {
			return nil, notUTF8(&fields[i])
		}
		listed = append(listed, column{&fields[i], values})
	}
	if len(listed) == 0 || slices.ContainsFunc(listed, func(c column) bool { return len(c.values) != len(listed[0].values) }) {
		return nil, newError("INVALID_ARGUMENT", "INVALID_LENGTH", "Bulk takes one or more columns, all of one length")
	}
	return listed, nil
}

type bulk struct {
	session  *session
	shared   *job
	columns  []column
	outcomes []outcome
}

// run sends windows of rows side by side, and stops at the first request that fails.
func (b *bulk) run(ctx context.Context) *Error {
	var limits limits
	if err := b.session.retry(ctx, true, func(ctx context.Context, _ bool) (err *Error) {
		limits, err = b.session.learnLimits(ctx)
		return err
	}); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var (
		senders sync.WaitGroup
		taken   atomic.Int64
		failure atomic.Pointer[Error]
	)
	for range b.session.maxInFlight {
		senders.Go(func() {
			for {
				end := int(taken.Add(int64(limits.jobs)))
				var rows []int
				for row := end - limits.jobs; row < min(end, len(b.outcomes)); row++ {
					rows = append(rows, row)
				}
				if len(rows) == 0 {
					return
				}
				if err := b.send(ctx, rows); err != nil {
					failure.CompareAndSwap(nil, err)
					cancel()
					return
				}
			}
		})
	}
	senders.Wait()
	return failure.Load()
}

// send fills in these rows, halving them until the server takes them.
func (b *bulk) send(ctx context.Context, rows []int) *Error {
	size := 0
	for _, c := range b.columns {
		for _, row := range rows {
			size += cellSize(c.values[row])
		}
	}
	crowded := rows
	if len(rows) == 1 || 0 < size && size <= b.session.limits.Load().size {
		if err := b.request(ctx, rows); err != nil {
			return err
		}
		crowded = b.failed(rows, (*Error).isAboutSize)
	}
	if len(crowded) == 0 || len(rows) == 1 {
		return nil
	}
	if err := b.send(ctx, crowded[:len(crowded)/2]); err != nil {
		return err
	}
	return b.send(ctx, crowded[len(crowded)/2:])
}

func (b *bulk) failed(rows []int, is func(*Error) bool) (found []int) {
	for _, row := range rows {
		if err := b.outcomes[row].err; err != nil && is(err) {
			found = append(found, row)
		}
	}
	return found
}

// request tries again the rows that fail for a passing cause, and at last leaves them failed.
func (b *bulk) request(ctx context.Context, rows []int) *Error {
	isAnswered := false
	err := b.session.retry(ctx, true, func(ctx context.Context, inDoubt bool) *Error {
		if inDoubt && b.shared.signingKey != "" {
			if err := b.session.obstacle(ctx, b.shared.signingKey); err != nil {
				return err
			}
		}
		columns := make([]column, len(b.columns))
		for i, c := range b.columns {
			columns[i] = column{c.field, make([][]byte, len(rows))}
			for k, row := range rows {
				columns[i].values[k] = c.values[row]
			}
		}
		outcomes, err := b.session.bulk(ctx, b.shared, columns)
		if err != nil {
			return err
		}
		for k, row := range rows {
			b.outcomes[row] = outcomes[k]
		}
		isAnswered = true
		if rows = b.failed(rows, (*Error).isPassing); len(rows) > 0 {
			return b.outcomes[rows[0]].err
		}
		return nil
	})
	if err.isAboutSize() {
		for _, row := range rows {
			b.outcomes[row].err = err
		}
	} else if !isAnswered {
		return err
	}
	return nil
}
