package audit

import (
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"odograph/model"
)

// maxChanges bounds the records that one log row describes.
const maxChanges = 500

// Record notes, for the request's log row, what it did to an object such as "role Dispatcher".
// Before is nil for a creation and after for a deletion. Fields are compared in their JSON form,
// so hidden ones stay out; one with a secret's name is listed without its values.
func Record(ctx context.Context, object string, before, after any) {
	request := model.RequestOf(ctx)
	if len(request.Changes) >= maxChanges {
		return
	}
	was, is := fieldsOf(before), fieldsOf(after)
	all := maps.Clone(was)
	maps.Copy(all, is)
	change := model.Change{Object: object, Fields: []model.FieldChange{}}
	for _, side := range []map[string]any{was, is} {
		if dept, named := side["deptId"].(float64); named {
			change.Depts = append(change.Depts, int64(dept))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		switch {
		case name == "createdAt", name == "updatedAt", reflect.DeepEqual(was[name], is[name]):
		case model.IsSecretField(name):
			change.Fields = append(change.Fields, model.FieldChange{Name: name})
		default:
			change.Fields = append(change.Fields, model.FieldChange{Name: name, Before: was[name], After: is[name]})
		}
	}
	request.Changes = append(request.Changes, change)
}

// fieldsOf returns the fields of a struct or map that are not empty text or null.
func fieldsOf(record any) map[string]any {
	fields := map[string]any{}
	if data, err := json.Marshal(record); err == nil && record != nil {
		_ = json.Unmarshal(data, &fields) // what is not an object has no fields
	}
	if fields == nil {
		return map[string]any{}
	}
	maps.DeleteFunc(fields, func(_ string, value any) bool { return value == nil || value == "" })
	return fields
}
