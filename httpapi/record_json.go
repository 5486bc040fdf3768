package httpapi

import (
	"encoding/json/jsontext"
	"net/http"
	"strconv"
	"time"

	"example.com/numero/api"
)

// typicalRecordBytes sizes the buffer of a page of records.
const typicalRecordBytes = 320

// sendRecordPage is sendResult for a page of the ledger. Encoding by reflection
// would cost several times what reading the records does.
func (w *responseWriter) sendRecordPage(page api.Page[api.Record], err error) error {
	if err != nil {
		return err
	}
	return w.sendEncodedJSON(http.StatusOK, appendRecordPage(make([]byte, 0, typicalRecordBytes*len(page.Items)), page))
}

// appendRecordPage appends exactly what json.Marshal returns.
func appendRecordPage(buffer []byte, page api.Page[api.Record]) []byte {
	buffer = append(buffer, `{"items":[`...)
	for index := range page.Items {
		if index > 0 {
			buffer = append(buffer, ',')
		}
		buffer = appendRecord(buffer, &page.Items[index])
	}
	return append(appendOptionalText(append(buffer, ']'), `,"next_page_token":`, page.NextPageToken), '}')
}

func appendRecord(buffer []byte, record *api.Record) []byte {
	buffer = appendTextMember(buffer, `{"id":`, record.ID)
	buffer = appendOptionalText(buffer, `,"sequence":`, record.Sequence)
	buffer = record.Time.AppendFormat(append(buffer, `,"time":"`...), time.RFC3339Nano)
	buffer = appendTextMember(buffer, `","kind":`, record.Kind)
	buffer = appendOptionalText(buffer, `,"number":`, record.Number)
	buffer = appendOptionalText(buffer, `,"last_number":`, record.LastNumber)
	buffer = strconv.AppendInt(append(buffer, `,"count":`...), record.Count, 10)
	buffer = appendOptionalValue(buffer, `,"first":"`, record.First)
	buffer = appendOptionalValue(buffer, `,"last":"`, record.Last)
	buffer = appendOptionalText(buffer, `,"period":`, record.Period)
	buffer = appendOptionalText(buffer, `,"date":`, record.Date)
	buffer = appendOptionalText(buffer, `,"scope":`, record.Scope)
	if len(record.Vars) > 0 {
		buffer = appendJSON(append(buffer, `,"vars":`...), record.Vars)
	}
	buffer = appendOptionalText(buffer, `,"reference":`, record.Reference)
	buffer = appendOptionalText(buffer, `,"holder":`, record.Holder)
	buffer = appendOptionalText(buffer, `,"reason":`, record.Reason)
	buffer = appendOptionalText(buffer, `,"caller":`, record.Caller)
	buffer = appendOptionalText(buffer, `,"caller_id":`, record.CallerID)
	buffer = strconv.AppendInt(append(buffer, `,"revision":`...), int64(record.Revision), 10)
	if record.Erased {
		buffer = append(buffer, `,"erased":true`...)
	}
	buffer = appendOptionalText(buffer, `,"actor":`, record.Actor)
	return append(appendOptionalText(buffer, `,"source":`, record.Source), '}')
}

func appendTextMember(buffer []byte, prefix, text string) []byte {
	buffer, _ = jsontext.AppendQuote(append(buffer, prefix...), text) // it replaces the invalid UTF-8 that it reports
	return buffer
}

func appendOptionalText(buffer []byte, prefix, text string) []byte {
	if text == "" {
		return buffer
	}
	return appendTextMember(buffer, prefix, text)
}

func appendOptionalValue(buffer []byte, prefix string, value *api.Value) []byte {
	if value == nil {
		return buffer
	}
	return append(strconv.AppendInt(append(buffer, prefix...), int64(*value), 10), '"')
}
