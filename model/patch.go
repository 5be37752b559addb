package model

import (
	"encoding/json"
	"reflect"
)

// Nullable is a field of a PATCH body that can be left out, set, or cleared with null.
// Tag it `json:"name,omitzero" nullable:"true"`.
type Nullable[T any] struct {
	Sent  bool
	Value *T
}

// UnmarshalJSON is called only for a field that was sent.
func (n *Nullable[T]) UnmarshalJSON(data []byte) error {
	n.Sent = true
	return json.Unmarshal(data, &n.Value)
}

// MarshalJSON writes the value, or null.
func (n Nullable[T]) MarshalJSON() ([]byte, error) { return json.Marshal(n.Value) }

func (n Nullable[T]) sent() (any, bool) { return n.Value, n.Sent }

// Apply copies what a request body sent to the fields of the same names in *entity.
// A nil pointer, slice or map, and a Nullable that was left out, change nothing.
func Apply(entity, body any) {
	to, from := reflect.ValueOf(entity).Elem(), reflect.Indirect(reflect.ValueOf(body))
	for _, field := range reflect.VisibleFields(from.Type()) {
		target := to.FieldByName(field.Name)
		if field.Anonymous || !field.IsExported() || !target.IsValid() {
			continue
		}
		value := from.FieldByIndex(field.Index)
		if nullable, ok := value.Interface().(interface{ sent() (any, bool) }); ok {
			if pointer, sent := nullable.sent(); sent {
				target.Set(reflect.ValueOf(pointer))
			}
			continue
		}
		kind := value.Kind()
		switch {
		case (kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map) && value.IsNil():
		case kind == reflect.Pointer && target.Kind() != reflect.Pointer:
			target.Set(value.Elem())
		default:
			target.Set(value)
		}
	}
}
