package httpapi

import (
	"reflect"
	"testing"
	"time"

	"example.com/numero/api"
)

func TestRecordPageIsEncodedAsByReflection(t *testing.T) {
	full := api.Record{
		Time: time.UnixMilli(1_800_000_000_120).UTC(), Count: 3, First: new(api.Value(1 << 62)), Last: new(api.Value(0)),
		Vars: map[string]string{"b": "<", "a": "\n"}, Revision: 7, Erased: true,
	}
	fields := reflect.ValueOf(&full).Elem()
	for _, field := range reflect.VisibleFields(fields.Type()) {
		if field.Type.Kind() == reflect.String {
			fields.FieldByIndex(field.Index).SetString(field.Name + " \"\\<\t\u2028é\xff")
		} else if !field.Anonymous && fields.FieldByIndex(field.Index).IsZero() {
			t.Errorf("set the field %s in this test, and encode it in appendRecord", field.Name)
		}
	}
	for _, page := range []api.Page[api.Record]{{}, {Items: []api.Record{full, {}}, NextPageToken: "next"}} {
		assertEqual(t, string(appendRecordPage(nil, page)), string(appendJSON(nil, page)))
	}
}
