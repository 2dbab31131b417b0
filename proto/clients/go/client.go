// Package eccd is a client of eccd. Concurrent calls are merged, so that the server runs them side
// by side.
//
//	client, err := eccd.New("http://127.0.0.1:7748", eccd.Options{Token: token})
//	signed, err := client.Sign(ctx, eccd.SignRequest{Key: "tokens", Message: []byte("hi")})
//
// A nil slice is an absent field, and an empty one is an empty value.
package eccd

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"
)

// Options may be left at its zero value.
type Options struct {
	Token string `secret:"true"`
	// Role is to log in to, in place of a Token: by a JWT, or else by the client certificate.
	Role string
	// JWTFile holds the JWT, and is read at each login.
	JWTFile string `secret:"true"`
	// GetJWT gives the JWT. It is called at each login, and must return when its context ends.
	GetJWT func(context.Context) (string, error) `secret:"true"`
	// TLS is for a private authority or a client certificate.
	TLS *tls.Config `secret:"true"`
	// AllowPlaintext lets http:// reach another machine.
	AllowPlaintext bool
	// Timeout is for a call whose context has no deadline, its retries included. The default is 30 s.
	Timeout time.Duration
	// Retries is how often a call is tried again where that is safe. The default is 8, and -1 is never.
	Retries int
	// MaxInFlight is the most requests under way for merged calls, and for each [Bulk]. The default is 4.
	MaxInFlight int
}

// Format leaves out the secrets.
func (o Options) Format(f fmt.State, _ rune) { fmt.Fprint(f, redact(o)) }

// LogValue leaves out the secrets.
func (o Options) LogValue() slog.Value { return slog.StringValue(redact(o)) }

// A Client is for sharing between goroutines: their calls are merged.
type Client struct {
	session  *session
	merger   *merger
	isClosed atomic.Bool
}

// New makes no connection before the first call.
func New(url string, options Options) (*Client, error) {
	if options.Timeout < 0 || options.MaxInFlight < 0 {
		return nil, badOptions("Timeout or MaxInFlight is negative")
	}
	transport, err := newTransport(url, options)
	if err != nil {
		return nil, err
	}
	s := &session{
		transport:   transport,
		request:     transport.request,
		timeout:     cmp.Or(options.Timeout, 30*time.Second),
		retries:     cmp.Or(options.Retries, 8),
		maxInFlight: cmp.Or(options.MaxInFlight, 4),
	}
	if options.Role != "" || options.JWTFile != "" || options.GetJWT != nil {
		login, err := newLogin(transport, options)
		if err != nil {
			return nil, err
		}
		s.request = login.request
	}
	s.limits.Store(&ourLimits)
	return &Client{session: s, merger: &merger{session: s, shapes: map[string]*shape{}}}, nil
}

// Close lets the calls under way finish, and makes later ones fail.
func (c *Client) Close() error {
	c.isClosed.Store(true)
	c.session.transport.pool.Load().CloseIdleConnections()
	return nil
}

// Format shows the URL alone.
func (c *Client) Format(f fmt.State, _ rune) {
	fmt.Fprintf(f, "eccd.Client{%s}", c.session.transport.url)
}

// A Job is a request such as [SignRequest], whose answer is an R.
type Job[R any] interface {
	job() (name string, answer *R)
}

func runJob[R any](ctx context.Context, c *Client, request Job[R]) (*R, error) {
	if c.isClosed.Load() {
		return nil, closed()
	}
	job, err := splitJob(request)
	if err != nil {
		return nil, err
	}
	var answer any
	err = c.session.retry(ctx, true, func(ctx context.Context, inDoubt bool) (err *Error) {
		answer, err = c.merger.run(ctx, job, inDoubt)
		return err
	})
	if err != nil {
		return nil, err
	}
	return answer.(*R), nil
}

// runCall makes a call that is no job. Only one that reads is ever sent twice.
func runCall[R any](ctx context.Context, c *Client, route string, request any) (*R, error) {
	if c.isClosed.Load() {
		return nil, closed()
	}
	answer := new(R)
	err := c.session.retry(ctx, strings.HasPrefix(route, "GET "), func(ctx context.Context, _ bool) *Error {
		return c.session.call(ctx, route, request, answer)
	})
	if err != nil {
		return nil, err
	}
	return answer, nil
}
