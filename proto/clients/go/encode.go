package eccd

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"reflect"
	"strings"
	"unicode/utf8"
)

type cell struct {
	field *field
	value []byte
}

type column struct {
	field  *field
	values [][]byte
}

// A job is a request that has been split for merging.
type job struct {
	name   string
	answer reflect.Type
	// The JSON members of what is no cell, each with a comma after it.
	shared []byte
	// Their bytes are still the caller's.
	cells []cell
	// Jobs of one shape differ only in their cells. Those with none go by Batch.
	shape string
	// The stored key, if the job might spend one of its XMSS leaves.
	signingKey string
}

func splitJob[R any](request Job[R]) (*job, *Error) {
	name, _ := request.job()
	value := reflect.Indirect(reflect.ValueOf(request))
	fields := fieldsOf(value.Type())
	j := &job{name: name, answer: reflect.TypeFor[R](), shared: make([]byte, 0, 64)}
	cellNames, hasListOfBytes := "", false
	for i := range fields {
		f, v := &fields[i], value.Field(i)
		switch {
		case v.IsZero():
			continue
		case f.isText && !utf8.ValidString(v.String()):
			return nil, notUTF8(f)
		case f.isCell && f.isText:
			j.cells = append(j.cells, cell{f, []byte(v.String())})
		case f.isCell:
			j.cells = append(j.cells, cell{f, v.Bytes()})
		default:
			j.shared = append(append(appendName(j.shared, f.name), marshal(v.Interface())...), ',')
			// Such a list may be secret, and seldom comes twice.
			hasListOfBytes = hasListOfBytes || v.Type() == reflect.TypeFor[[][]byte]()
			if name == "sign" && f.name == "key" {
				j.signingKey = v.String()
			}
			continue
		}
		cellNames += " " + f.name
	}
	if cellNames != "" && !hasListOfBytes {
		j.shape = name + string(j.shared) + cellNames
	}
	return j, nil
}

// notUTF8 is for text that encoding/json would change silently.
func notUTF8(f *field) *Error { return badField(f.name + " is not UTF-8") }

func cellSize(value []byte) int { return len(value)*4/3 + 6 }

func (j *job) size() int {
	size := 64 + len(j.shared)
	for _, c := range j.cells {
		size += cellSize(c.value)
	}
	return size
}

func appendName(b []byte, name string) []byte {
	return append(append(append(b, '"'), name...), '"', ':')
}

// appendCell puts a comma after it, for end to take back.
func appendCell(b []byte, c cell) []byte {
	if c.value == nil {
		return append(b, "null,"...)
	}
	if c.field.isText {
		return append(append(b, marshal(string(c.value))...), ',')
	}
	return append(base64.StdEncoding.AppendEncode(append(b, '"'), c.value), '"', ',')
}

func end(b []byte, brackets string) []byte {
	return append(bytes.TrimSuffix(b, []byte(",")), brackets...)
}

func appendJob(b []byte, j *job) []byte {
	b = append(append(appendName(append(b, '{'), j.name), '{'), j.shared...)
	for _, c := range j.cells {
		b = appendCell(appendName(b, c.field.name), c)
	}
	return end(b, "}},")
}

func encodeBatch(jobs []*job) []byte {
	b := []byte(`{"jobs":[`)
	for _, j := range jobs {
		b = appendJob(b, j)
	}
	return end(b, "]}")
}

func encodeBulk(shared *job, columns []column) []byte {
	b := append(appendJob([]byte(`{"job":`), shared), `"columns":[`...)
	for _, c := range columns {
		list := "values"
		if c.field.isText {
			list = "texts"
		}
		b = fmt.Appendf(b, `{"field":"%s","%s":[`, c.field.name, list)
		for _, value := range c.values {
			b = appendCell(b, cell{c.field, value})
		}
		b = end(b, "]},")
	}
	return end(b, "]}")
}

// encodeCall puts the fields that the route names into it, and the others into the body or the query.
func encodeCall(route string, request any) (string, []byte, *Error) {
	var members map[string]json.RawMessage
	if json.Unmarshal(marshal(request), &members) != nil {
		return "", nil, badField("the request has no JSON form")
	}
	plain := func(name string) (text string) {
		if json.Unmarshal(members[name], &text) != nil {
			text = string(members[name])
		}
		return text
	}
	for _, f := range fieldsOf(reflect.TypeOf(request)) {
		if slot := "{" + f.name + "}"; strings.Contains(route, slot) {
			if members[f.name] == nil {
				return "", nil, newError("INVALID_ARGUMENT", "MISSING_FIELD", "give `"+f.name+"`")
			}
			route = strings.Replace(route, slot, url.PathEscape(plain(f.name)), 1)
			delete(members, f.name)
		}
	}
	if strings.HasPrefix(route, "POST ") {
		return route, marshal(members), nil
	}
	query := url.Values{}
	for name := range members {
		query.Set(name, plain(name))
	}
	return strings.TrimSuffix(route+"?"+query.Encode(), "?"), nil, nil
}
