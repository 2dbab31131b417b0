// Runs the commands of conftest.py with the Go client.
package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"reflect"
	"strings"
	"sync"
	"time"

	"eccd"
)

type options struct {
	URL, Token, CA, Role string
	JWTFile              string `json:"jwt_file"`
	GetJWT               string `json:"get_jwt"`
	Identity             []string
	Timeout              float64
	Retries              *int
	MaxInFlight          int `json:"max_in_flight"`
}

type command struct {
	Open    *options
	Close   bool
	Bulk    string
	Fields  json.RawMessage
	Columns map[string]json.RawMessage
	Calls   []struct {
		Method  string
		Fields  json.RawMessage
		Timeout float64
	}
	Workers int
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

func connect(o *options) (*eccd.Client, error) {
	options := eccd.Options{Token: o.Token, Timeout: seconds(o.Timeout), MaxInFlight: o.MaxInFlight}
	options.Role, options.JWTFile = o.Role, o.JWTFile
	if o.GetJWT != "" {
		options.GetJWT = func(context.Context) (string, error) {
			jwt, err := os.ReadFile(o.GetJWT)
			return string(jwt), err
		}
	}
	if o.Retries != nil {
		if options.Retries = *o.Retries; options.Retries == 0 {
			options.Retries = -1
		}
	}
	if o.CA != "" {
		options.TLS = &tls.Config{RootCAs: x509.NewCertPool()}
		options.TLS.RootCAs.AppendCertsFromPEM(must(os.ReadFile(o.CA)))
	}
	if o.Identity != nil {
		options.TLS.Certificates = []tls.Certificate{must(tls.LoadX509KeyPair(o.Identity[0], o.Identity[1]))}
	}
	return eccd.New(o.URL, options)
}

// prepareCalls decodes the requests first, so that the calls come as fast as a program's would.
func prepareCalls(client *eccd.Client, c command) func() ([]any, error) {
	methods := map[string]reflect.Value{}
	for i, t := 0, reflect.TypeOf(client); i < t.NumMethod(); i++ {
		methods[strings.ToLower(t.Method(i).Name)] = reflect.ValueOf(client).Method(i)
	}
	calls := make([]func(context.Context) (any, error), len(c.Calls))
	for i, call := range c.Calls {
		method := methods[strings.ReplaceAll(call.Method, "_", "")]
		request := reflect.New(method.Type().In(1))
		must(0, json.Unmarshal(call.Fields, request.Interface()))
		calls[i] = func(ctx context.Context) (any, error) {
			if sign, ok := request.Interface().(*eccd.SignRequest); ok {
				return client.Sign(ctx, *sign)
			}
			results := method.Call([]reflect.Value{reflect.ValueOf(ctx), request.Elem()})
			err, _ := results[1].Interface().(error)
			return results[0].Interface(), err
		}
	}
	return func() ([]any, error) {
		outcomes := make([]any, len(calls))
		var workers sync.WaitGroup
		for first := range c.Workers {
			workers.Go(func() {
				for i := first; i < len(calls); i += c.Workers {
					ctx, cancel := context.Background(), func() {}
					if timeout := c.Calls[i].Timeout; timeout > 0 {
						ctx, cancel = context.WithTimeout(ctx, seconds(timeout))
					}
					var err error
					if outcomes[i], err = calls[i](ctx); err != nil {
						outcomes[i] = err
					}
					cancel()
				}
			})
		}
		workers.Wait()
		return outcomes, nil
	}
}

func prepareBulk[J eccd.Job[R], R any](client *eccd.Client, c command) func() ([]any, error) {
	var request J
	must(0, json.Unmarshal(c.Fields, &request))
	columns := eccd.Columns{}
	for name, list := range c.Columns {
		var values [][]byte
		if name == "claims" {
			var texts []string
			must(0, json.Unmarshal(list, &texts))
			for _, text := range texts {
				values = append(values, []byte(text))
			}
		} else {
			must(0, json.Unmarshal(list, &values))
		}
		columns[name] = values
	}
	return func() ([]any, error) {
		answers, err := eccd.Bulk(context.Background(), client, request, columns)
		var failed eccd.RowErrors
		if err != nil && !errors.As(err, &failed) {
			return nil, err
		}
		outcomes := make([]any, len(answers))
		for row, answer := range answers {
			if outcomes[row] = answer; failed[row] != nil {
				outcomes[row] = failed[row]
			}
		}
		return outcomes, nil
	}
}

var preparers = map[string]func(*eccd.Client, command) func() ([]any, error){
	"":                    prepareCalls,
	"hash":                prepareBulk[eccd.HashRequest],
	"jwt_sign":            prepareBulk[eccd.JwtSignRequest],
	"sign":                prepareBulk[eccd.SignRequest],
	"verify":              prepareBulk[eccd.VerifyRequest],
	"hpke_open":           prepareBulk[eccd.HpkeOpenRequest],
	"oprf_blind_evaluate": prepareBulk[eccd.OprfBlindEvaluateRequest],
}

func show(client *eccd.Client, outcomes []any) string {
	var text strings.Builder
	for _, value := range append([]any{client}, outcomes[:min(4, len(outcomes))]...) {
		fmt.Fprintf(&text, "%v %+v %#v %s %x\n", value, value, value, value, value)
		slog.New(slog.NewJSONHandler(&text, nil)).Info("", "value", value)
	}
	return text.String()
}

func main() {
	var client *eccd.Client
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 1<<30)
	for lines.Scan() {
		var c command
		must(0, json.Unmarshal(bytes.ReplaceAll(lines.Bytes(), []byte(`"b64:`), []byte(`"`)), &c))
		outcomes, started := []any{}, time.Now()
		var err error
		switch {
		case c.Open != nil:
			client, err = connect(c.Open)
		case c.Close:
			err = client.Close()
		default:
			run := preparers[c.Bulk](client, c)
			started = time.Now()
			outcomes, err = run()
		}
		reply := map[string]any{"error": err}
		if err == nil {
			reply = map[string]any{"seconds": time.Since(started).Seconds(), "outcomes": outcomes, "shown": show(client, outcomes)}
		}
		must(0, json.NewEncoder(os.Stdout).Encode(reply))
	}
}
