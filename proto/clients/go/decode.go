package eccd

import (
	"encoding/json"
	"reflect"
	"strconv"
)

// An outcome is a pointer to one job's answer, or its error.
type outcome struct {
	answer any
	err    *Error
}

type batchAnswer struct {
	Results []map[string]json.RawMessage
}

func (a *batchAnswer) outcomes(jobs []*job) ([]outcome, *Error) {
	if len(a.Results) != len(jobs) {
		return nil, badAnswer()
	}
	outcomes := make([]outcome, len(jobs))
	for i, j := range jobs {
		o := &outcomes[i]
		text, into := a.Results[i]["error"], any(&o.err)
		if text == nil {
			o.answer = reflect.New(j.answer).Interface()
			text, into = a.Results[i][j.name], o.answer
		}
		if json.Unmarshal(text, into) != nil || text[0] != '{' {
			return nil, badAnswer()
		}
	}
	return outcomes, nil
}

type bulkAnswer struct {
	Columns []struct {
		Field  string
		Values [][]byte
		Texts  []string
	}
	Errors []struct {
		Row   uint
		Error *Error
	}
	bulkLists
}

func (a *bulkAnswer) outcomes(answer reflect.Type, rows int) ([]outcome, *Error) {
	outcomes := make([]outcome, rows)
	for _, e := range a.Errors {
		if e.Row >= uint(rows) || e.Error == nil {
			return nil, badAnswer()
		}
		outcomes[e.Row].err = e.Error
	}
	fields := fieldsOf(answer)
	sources := make([][]reflect.Value, len(fields))
	for i, f := range fields {
		sources[i] = a.listsOf(f)
		for _, list := range sources[i] {
			if list.Len() != rows {
				return nil, badAnswer()
			}
		}
	}
	for row := range outcomes {
		if outcomes[row].err != nil {
			continue
		}
		message := reflect.New(answer)
		for i, lists := range sources {
			if !fill(message.Elem().Field(i), fields[i], lists, row) {
				return nil, badAnswer()
			}
		}
		outcomes[row].answer = message.Interface()
	}
	return outcomes, nil
}

// listsOf gives the columns of this name, or the list that has the name or its plural.
func (a *bulkAnswer) listsOf(f field) (lists []reflect.Value) {
	for _, c := range a.Columns {
		if c.Field == f.name && f.isText {
			lists = append(lists, reflect.ValueOf(c.Texts))
		} else if c.Field == f.name {
			lists = append(lists, reflect.ValueOf(c.Values))
		}
	}
	others := reflect.ValueOf(a.bulkLists)
	for _, other := range fieldsOf(others.Type()) {
		if list := others.Field(other.index); list.Len() > 0 && (other.name == f.name || other.name == f.name+"s") {
			lists = append(lists, list)
		}
	}
	return lists
}

// fill sets one field of a row's answer, and says whether the lists fit it.
func fill(target reflect.Value, f field, lists []reflect.Value, row int) bool {
	if target.Type() == reflect.TypeFor[[][]byte]() {
		for _, list := range lists {
			target.Set(reflect.Append(target, list.Index(row)))
		}
		return true
	}
	if len(lists) != 1 {
		return len(lists) == 0 && f.isOptional
	}
	value := lists[0].Index(row)
	if value.Type() == reflect.TypeFor[json.Number]() {
		count, err := strconv.ParseUint(value.String(), 10, 64)
		if err != nil {
			return false
		}
		value = reflect.ValueOf(count)
	} else if f.isOptional && (value.IsZero() || value.Kind() == reflect.Slice && value.Len() == 0) {
		// An empty entry stands for an absent one, except in a count such as signatures_left.
		return true
	}
	if target.Kind() == reflect.Pointer {
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	if value.Type() != target.Type() {
		return false
	}
	target.Set(value)
	return true
}
