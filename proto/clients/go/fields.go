package eccd

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"time"
)

// A field is what the tags of a generated message say.
type field struct {
	index int
	name  string
	// The rows of one Bulk request may differ in their cells.
	isCell     bool
	isText     bool
	isSecret   bool
	isOptional bool
}

var fieldsByType sync.Map

func fieldsOf(message reflect.Type) []field {
	if known, ok := fieldsByType.Load(message); ok {
		return known.([]field)
	}
	fields := make([]field, message.NumField())
	for i := range fields {
		f := message.Field(i)
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		fields[i] = field{
			index:      i,
			name:       name,
			isCell:     f.Tag.Get("cell") != "",
			isText:     f.Type.Kind() == reflect.String,
			isSecret:   f.Tag.Get("secret") != "",
			isOptional: f.Tag.Get("optional") != "",
		}
	}
	fieldsByType.Store(message, fields)
	return fields
}

// redact writes the fields that are set, with no secret's value.
func redact(message any) string {
	value := reflect.ValueOf(message)
	var parts []string
	for _, f := range fieldsOf(value.Type()) {
		if v := value.Field(f.index); !v.IsZero() {
			shown := "<secret>"
			if !f.isSecret {
				shown = fmt.Sprintf("%+v", reflect.Indirect(v).Interface())
			}
			parts = append(parts, value.Type().Field(f.index).Name+":"+shown)
		}
	}
	return "{" + strings.Join(parts, " ") + "}"
}

// A Duration is a [time.Duration] that JSON writes as seconds, such as "1.5s".
type Duration time.Duration

// MarshalText implements [encoding.TextMarshaler].
func (d Duration) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%.6fs", time.Duration(d).Seconds()), nil
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	*d = Duration(parsed)
	return err
}

// marshal is for the types of generated fields, which always have a JSON form.
func marshal(value any) []byte {
	text, _ := json.Marshal(value)
	return text
}
