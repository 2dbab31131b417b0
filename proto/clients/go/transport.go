package eccd

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

const (
	connectTime = 10 * time.Second
	// Connections are replaced this often, so that a busy client finds new replicas.
	connectionAge      = time.Minute
	maxIdleConnections = 16
	maxAnswerBytes     = 256 << 20
)

var proxyCodes = map[int]string{429: "RESOURCE_EXHAUSTED", 502: "UNAVAILABLE", 503: "UNAVAILABLE", 504: "DEADLINE_EXCEEDED"}

// An exchange is a request, and where its answer goes.
type exchange struct {
	// Such as "GET /v1/info".
	route  string
	body   []byte
	jobs   int
	answer any
	// Between connecting and writing it may end the context, or give another body of the same length.
	revise func() []byte
	// A login's.
	token string
}

func isOneLine(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
}

// A transport speaks HTTP/1.1. It follows no redirect and uses no proxy.
type transport struct {
	url       string
	bearer    string
	pool      atomic.Pointer[http.Transport]
	renewedAt atomic.Int64
}

func newTransport(address string, options Options) (*transport, *Error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" ||
		u.User != nil || strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
		return nil, badOptions("the URL must be http://HOST:PORT or https://HOST:PORT")
	}
	if u.Scheme == "http" && options.TLS != nil {
		return nil, badOptions("TLS options need an https:// URL")
	}
	isLoopback := strings.EqualFold(u.Hostname(), "localhost") || net.ParseIP(u.Hostname()).IsLoopback()
	if u.Scheme == "http" && !isLoopback && !options.AllowPlaintext {
		return nil, badOptions(u.Hostname() + " is not loopback, and http:// would send tokens, keys and " +
			"messages there in plain text; use https://, or AllowPlaintext")
	}
	token := strings.TrimSpace(options.Token)
	if !isOneLine(token) {
		return nil, badOptions("the token must be one line of ASCII")
	}
	config := options.TLS.Clone()
	if config != nil {
		config.NextProtos = nil
	}
	t := &transport{url: u.Scheme + "://" + u.Host, bearer: token}
	t.renewedAt.Store(period())
	t.pool.Store(&http.Transport{
		DialContext:         (&net.Dialer{Timeout: connectTime}).DialContext,
		TLSClientConfig:     config,
		TLSHandshakeTimeout: connectTime,
		MaxIdleConnsPerHost: maxIdleConnections,
		IdleConnTimeout:     connectionAge,
		DisableCompression:  true,
	})
	return t, nil
}

func period() int64 { return time.Now().Unix() / int64(connectionAge/time.Second) }

// currentPool starts a new pool in each period, since a connection of a busy client is seldom idle.
func (t *transport) currentPool() *http.Transport {
	if now := period(); t.renewedAt.Swap(now) != now {
		t.pool.Swap(t.pool.Load().Clone()).CloseIdleConnections()
	}
	return t.pool.Load()
}

// request sends it once, and decodes the answer.
func (t *transport) request(ctx context.Context, e exchange) *Error {
	pool := t.currentPool()
	defer func() {
		if pool != t.pool.Load() {
			pool.CloseIdleConnections()
		}
	}()
	var isConnected atomic.Bool
	reader := bytes.NewReader(e.body)
	trace := &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) {
		isConnected.Store(true)
		if e.revise != nil {
			if revised := e.revise(); revised != nil {
				reader.Reset(revised)
			}
		}
		// From here net/http would start to write before it looks at ctx.
		if ctx.Err() != nil {
			got.Conn.Close()
		}
	}}
	verb, path, _ := strings.Cut(e.route, " ")
	request, err := http.NewRequestWithContext(httptrace.WithClientTrace(ctx, trace), verb, t.url+path, reader)
	if err != nil {
		return badField("the request has no valid path")
	}
	// If a stale connection took none of it, net/http tries another, and revise is asked again.
	if len(e.body) > 0 {
		request.GetBody = func() (io.ReadCloser, error) {
			reader = bytes.NewReader(e.body)
			return io.NopCloser(reader), nil
		}
	}
	request.Header.Set("Content-Type", "application/json")
	if token := cmp.Or(e.token, t.bearer); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	deadline, _ := ctx.Deadline()
	request.Header.Set("Grpc-Timeout", fmt.Sprintf("%dm", min(max(time.Until(deadline).Milliseconds(), 0)+1, 1e8-1)))

	var text bytes.Buffer
	response, err := pool.RoundTrip(request)
	if err == nil {
		text.Grow(int(min(response.ContentLength, 1<<20)) + bytes.MinRead)
		_, err = text.ReadFrom(io.LimitReader(response.Body, maxAnswerBytes))
		response.Body.Close()
	}
	var failure *Error
	switch {
	case err != nil:
		failure = connectionError(ctx, err)
		failure.isUnsent = !isConnected.Load()
	case response.StatusCode != http.StatusOK:
		failure = refusal(response, text.Bytes())
	case json.Unmarshal(text.Bytes(), e.answer) != nil:
		failure = badAnswer()
	default:
		return nil
	}
	failure.jitter = rand.Float64()
	return failure
}

func connectionError(ctx context.Context, err error) *Error {
	var (
		network     *net.OpError
		certificate *tls.CertificateVerificationError
		notTLS      tls.RecordHeaderError
	)
	isNetwork := errors.As(err, &network)
	switch {
	case ctx.Err() != nil:
		return ended(ctx)
	case errors.As(err, &certificate), errors.As(err, &notTLS), isNetwork && network.Op == "remote error":
		return newError("FAILED_PRECONDITION", "TLS_FAILED", err.Error())
	case isNetwork:
		return newError("UNAVAILABLE", "CONNECTION_FAILED", network.Error())
	}
	// The other errors of net/http may quote what was received.
	return newError("UNAVAILABLE", "CONNECTION_FAILED", "the connection ended without a whole answer")
}

func refusal(response *http.Response, body []byte) *Error {
	var answer struct{ Error *Error }
	if json.Unmarshal(body, &answer) != nil || answer.Error == nil || answer.Error.Code == "" {
		status := response.StatusCode
		answer.Error = newError(cmp.Or(proxyCodes[status], "UNKNOWN"), "", fmt.Sprint("HTTP status ", status))
	}
	seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 32)
	answer.Error.retryAfter = time.Duration(seconds) * time.Second
	// The server gives these before it runs anything.
	answer.Error.isUnsent = answer.Error.has("INVALID_TOKEN", "RATE_EXCEEDED")
	return answer.Error
}
