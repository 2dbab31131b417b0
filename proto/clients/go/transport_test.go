package eccd

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"sync/atomic"
	"testing"
	"time"
)

// holdFirst answers every request with one hash, the first only once it is released.
// It reports the address that each came from.
func holdFirst(t *testing.T) (client *Client, arrivals chan string, release func()) {
	arrivals = make(chan string, 100)
	held, release := context.WithCancel(t.Context())
	var count atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		io.Copy(io.Discard, r.Body)
		isFirst := count.Add(1) == 1
		arrivals <- r.RemoteAddr
		if isFirst {
			<-held.Done()
		}
		fmt.Fprint(w, `{"results": [{"hash": {"digest": "AA=="}}]}`)
	}))
	t.Cleanup(server.Close)
	client, _ = New(server.URL, Options{MaxInFlight: 1, Timeout: time.Hour})
	return client, arrivals, release
}

func TestARequestThatNobodyAwaitsFreesItsPlace(t *testing.T) {
	client, arrivals, _ := holdFirst(t)
	ctx, cancel := context.WithCancel(t.Context())
	go client.Hash(ctx, HashRequest{})
	<-arrivals
	cancel()
	ctx, cancel = context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	if _, err := client.Hash(ctx, HashRequest{}); err != nil {
		t.Error(err)
	}
}

func TestWhoLeavesWhileConnectingIsNotSent(t *testing.T) {
	client, arrivals, release := holdFirst(t)
	release()
	for range 50 {
		ctx, cancel := context.WithCancel(t.Context())
		// Leaves just as the idle connection is handed over.
		ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GetConn: func(string) { cancel() }})
		client.Info(t.Context(), InfoRequest{})
		<-arrivals
		if _, err := client.RotateKey(ctx, RotateKeyRequest{Name: "k"}); Reason(err) != "CANCELLED" {
			t.Fatal(err)
		}
	}
	if len(arrivals) > 0 {
		t.Error("a cancelled call was sent")
	}
}

func TestABusyConnectionIsReplaced(t *testing.T) {
	client, arrivals, release := holdFirst(t)
	info, done := func() { client.Info(t.Context(), InfoRequest{}) }, make(chan bool)
	go func() { info(); close(done) }()
	old := <-arrivals
	client.session.transport.renewedAt.Add(-1)
	info()
	<-arrivals
	release()
	<-done
	info()
	if <-arrivals == old {
		t.Error("the old connection was used again")
	}
}
