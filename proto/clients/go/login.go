package eccd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
)

const (
	// A login is not its first caller's, so it has a limit of its own.
	loginTime   = 20 * time.Second
	maxJWTBytes = 16 << 10
	// With no token, a failed login answers for the next ones this long.
	loginPause = time.Second
)

// held is a token, with times of the monotonic clock.
type held struct {
	token           string
	renewAt, endsAt time.Time
}

// A renewal is one try to log in. Its other fields are set before done is closed.
type renewal struct {
	done chan struct{}
	held
	err *Error
}

// A login stands in for a transport, and adds a role's token to each request. It logs in again
// before the token ends. There is no timer: calls set it off.
type login struct {
	transport *transport
	role      string
	// Without it the client certificate is the proof.
	getJWT func(context.Context) (string, *Error)

	mu       sync.Mutex
	held     held
	underWay *renewal

	failure     *Error
	pauseEndsAt time.Time
}

func newLogin(t *transport, o Options) (*login, *Error) {
	l := &login{transport: t, role: o.Role}
	switch {
	case o.Role == "" || t.bearer != "":
		return nil, badOptions("a login needs a Role, and no Token")
	case o.JWTFile != "" && o.GetJWT != nil:
		return nil, badOptions("give JWTFile or GetJWT, not both")
	case o.JWTFile != "":
		l.getJWT = func(context.Context) (string, *Error) { return readJWT(o.JWTFile) }
	case o.GetJWT != nil:
		l.getJWT = func(ctx context.Context) (string, *Error) {
			jwt, err := o.GetJWT(ctx)
			if err != nil {
				// Its text may hold a secret.
				return "", noJWT(fmt.Sprintf("GetJWT failed with a %T", err))
			}
			return jwt, nil
		}
	case o.TLS == nil:
		return nil, badOptions("a Role needs JWTFile, GetJWT or a client certificate")
	}
	return l, nil
}

func noJWT(message string) *Error { return newError("UNAVAILABLE", "JWT_UNAVAILABLE", message) }

func readJWT(path string) (string, *Error) {
	var text []byte
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		text, err = io.ReadAll(io.LimitReader(file, 2*maxJWTBytes))
	}
	if err != nil {
		// The path is left out, in case a JWT was given for it.
		return "", noJWT("cannot read JWTFile: " + cmp.Or(errors.Unwrap(err), err).Error())
	}
	return string(text), nil
}

// request sends it once more if its token is refused, since nothing of it has run then.
func (l *login) request(ctx context.Context, e exchange) *Error {
	for isLast := false; ; isLast = true {
		var err *Error
		if e.token, err = l.current(ctx); err != nil {
			return err
		}
		if err = l.transport.request(ctx, e); !err.has("INVALID_TOKEN") || isLast {
			return err
		}
		l.mu.Lock()
		if l.held.token == e.token {
			l.held = held{}
		}
		l.mu.Unlock()
	}
}

// current waits for a login only if the token has ended.
func (l *login) current(ctx context.Context) (string, *Error) {
	l.mu.Lock()
	old, now := l.held, time.Now()
	if now.Before(l.pauseEndsAt) {
		defer l.mu.Unlock()
		return "", l.failure.unsent()
	}
	if l.underWay == nil && !now.Before(old.renewAt) {
		l.underWay = &renewal{done: make(chan struct{})}
		go l.renew(l.underWay)
	}
	r := l.underWay
	l.mu.Unlock()
	if now.Before(old.endsAt) {
		return old.token, nil
	}
	if err := await(ctx, r.done); err != nil {
		return "", err
	}
	if r.err != nil {
		return "", r.err.unsent()
	}
	return r.token, nil
}

func (l *login) renew(r *renewal) {
	r.held, r.err = l.logIn()
	l.mu.Lock()
	defer l.mu.Unlock()
	if r.err == nil {
		l.held = r.held
	} else if left := time.Until(l.held.endsAt); left > 0 {
		l.held.renewAt = l.held.endsAt.Add(-left / 4 * 3)
	} else {
		l.failure, l.pauseEndsAt = r.err, time.Now().Add(loginPause)
	}
	l.underWay = nil
	close(r.done)
}

func (l *login) logIn() (held, *Error) {
	ctx, cancel := context.WithTimeout(context.Background(), loginTime)
	defer cancel()
	request := LoginRequest{Role: l.role}
	if l.getJWT != nil {
		text, err := l.getJWT(ctx)
		if err != nil {
			return held{}, err
		}
		jwt := strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
		if !isOneLine(jwt) || jwt == "" || len(jwt) > maxJWTBytes {
			return held{}, noJWT("the JWT must be one line of ASCII, of 1 byte to 16 KiB")
		}
		request.Jwt = jwt
	}
	// Counted from before the request, the token never seems to last longer than it does.
	start := time.Now()
	var answer LoginResponse
	if err := l.transport.request(ctx, exchange{route: "POST /v1/login", body: marshal(request), answer: &answer}); err != nil {
		return held{}, err
	}
	if answer.Token == "" || !isOneLine(answer.Token) || answer.TTL <= 0 {
		return held{}, badAnswer()
	}
	ttl := time.Duration(answer.TTL)
	return held{answer.Token, start.Add(ttl / 3 * 2), start.Add(ttl)}, nil
}
