package eccd_test

import (
	"bytes"
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"eccd"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func connect(t *testing.T) *eccd.Client {
	if os.Getenv("ECCD_URL") == "" {
		t.Skip("needs a server in ECCD_URL, and its admin token in ECCD_TOKEN")
	}
	client := must(eccd.New(os.Getenv("ECCD_URL"), eccd.Options{Token: os.Getenv("ECCD_TOKEN")}))
	t.Cleanup(func() { client.Close() })
	return client
}

// newSigner rotates the key afterwards, which must change nothing.
func newSigner(t *testing.T, client *eccd.Client, algorithm string) *eccd.Signer {
	name := "go-" + rand.Text()
	must(client.CreateKey(t.Context(), eccd.CreateKeyRequest{Name: name, Algorithm: algorithm}))
	signer := must(client.Signer(t.Context(), name, 0))
	must(client.RotateKey(t.Context(), eccd.RotateKeyRequest{Name: name}))
	return signer
}

func TestSignerIssuesACertificateAndServesTLS(t *testing.T) {
	client := connect(t)
	for _, algorithm := range []string{"ed25519", "ecdsa-p256", "ecdsa-p384", "ecdsa-p521"} {
		authority, key := newSigner(t, client, algorithm), newSigner(t, client, algorithm)
		end := time.Now().Add(time.Hour)
		root := &x509.Certificate{NotAfter: end, IsCA: true, BasicConstraintsValid: true}
		root.Subject.CommonName = "root"
		root = must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, root, root, authority.Public(), authority))))
		template := &x509.Certificate{NotAfter: end, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
		leaf := must(x509.CreateCertificate(rand.Reader, template, root, key.Public(), authority))

		server := httptest.NewUnstartedServer(http.NotFoundHandler())
		server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{leaf}, PrivateKey: key}}}
		server.StartTLS()
		roots := x509.NewCertPool()
		roots.AddCert(root)
		for _, version := range []uint16{tls.VersionTLS12, tls.VersionTLS13} {
			visitor := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, MaxVersion: version}}}
			response := must(visitor.Get(server.URL))
			response.Body.Close()
			if response.TLS.Version != version {
				t.Errorf("%s: got TLS version %x", algorithm, response.TLS.Version)
			}
		}
		server.Close()
	}
}

func TestSignerOptions(t *testing.T) {
	client := connect(t)
	ed, p256 := newSigner(t, client, "ed25519"), newSigner(t, client, "ecdsa-p256")
	digest := sha512.Sum512(nil)
	for _, options := range []*ed25519.Options{{}, {Context: "c"}, {Hash: crypto.SHA512}, {Hash: crypto.SHA512, Context: "c"}} {
		message := digest[:options.Hash/crypto.SHA512*64]
		if err := ed25519.VerifyWithOptions(ed.Public().(ed25519.PublicKey), message, must(ed.Sign(nil, message, options)), options); err != nil {
			t.Errorf("%+v: %v", options, err)
		}
	}
	for _, options := range []crypto.SignerOpts{nil, crypto.SHA512} {
		if !ecdsa.VerifyASN1(p256.Public().(*ecdsa.PublicKey), digest[:], must(p256.Sign(nil, digest[:], options))) {
			t.Errorf("%v: the signature is wrong", options)
		}
	}
	for _, signer := range []*eccd.Signer{ed, p256} {
		if _, err := signer.Sign(nil, digest[:20], crypto.SHA1); eccd.Reason(err) != "UNKNOWN_NAME" {
			t.Errorf("SHA-1 gave %v", err)
		}
	}
}

// The race detector sees it if the client reads the buffer of a caller that has left.
func TestCallersMayLeaveAndReuseTheirBuffers(t *testing.T) {
	client := connect(t)
	var callers sync.WaitGroup
	for n := range 50 {
		callers.Go(func() {
			var message []byte
			for i := range 40 {
				message = fmt.Append(message[:0], n, i)
				ctx, cancel := context.WithCancel(t.Context())
				if i%2 == 0 {
					time.AfterFunc(time.Duration(i)*20*time.Microsecond, cancel)
				}
				answer, err := client.Hash(ctx, eccd.HashRequest{Algorithm: "sha256", Message: message})
				cancel()
				if i%2 == 0 && errors.Is(err, context.Canceled) {
					continue
				}
				if want := sha256.Sum256(message); err != nil || !bytes.Equal(answer.Digest, want[:]) {
					t.Errorf("call %d of caller %d gave %v, %v", i, n, answer, err)
				}
			}
		})
	}
	callers.Wait()
}

func TestBadArguments(t *testing.T) {
	client, ctx := connect(t), t.Context()
	if _, err := client.Multiply(ctx, eccd.MultiplyRequest{DST: "\xff"}); eccd.Reason(err) != "INVALID_FIELD" {
		t.Errorf("bad UTF-8 gave %v", err)
	}
	for reason, columns := range map[string]eccd.Columns{
		"UNKNOWN_FIELD":  {"mesage": {nil}},
		"INVALID_LENGTH": {"message": {nil}, "context": {}},
	} {
		if _, err := eccd.Bulk(ctx, client, eccd.SignRequest{Key: "k"}, columns); eccd.Reason(err) != reason {
			t.Errorf("expected %s, got %v", reason, err)
		}
	}
}

func TestANilCellFailsItsRow(t *testing.T) {
	client := connect(t)
	var failed eccd.RowErrors
	answers, err := eccd.Bulk(t.Context(), client, eccd.HashRequest{Algorithm: "sha256"}, eccd.Columns{"message": {{}, nil}})
	if want := sha256.Sum256(nil); !errors.As(err, &failed) || len(failed) != 1 || failed[1] == nil || !bytes.Equal(answers[0].Digest, want[:]) {
		t.Errorf("got %v, %v", answers, err)
	}
	_, err = eccd.Bulk(t.Context(), client, eccd.JwtSignRequest{Key: "ed"}, eccd.Columns{"claims": {[]byte("{}"), nil}})
	if !errors.As(err, &failed) || len(failed) != 1 || failed[1] == nil {
		t.Errorf("text gave %v", err)
	}
}

func TestRequestsAndOptionsHideSecrets(t *testing.T) {
	for _, value := range []any{eccd.Options{Token: "SECRET"}, &eccd.SignRequest{PrivateKey: []byte("SECRET")}} {
		shown := fmt.Sprintf("%v %#v %s", value, value, value)
		if strings.Count(shown, "<secret>") != 3 || strings.Contains(shown, "SECRET") {
			t.Error(shown)
		}
	}
}
