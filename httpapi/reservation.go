package httpapi

import (
	"bytes"
	"encoding/json/jsontext"
	"strconv"

	"example.com/numero/service"
)

// maxNumbersPerAppend is small because later numbers can be longer than the first.
const maxNumbersPerAppend = 100

// sendReservation sends an api.Reservation, and streams it if it is a batch.
func sendReservation(w *responseWriter, reservation service.Reservation) error {
	count := reservation.CountNumbers()
	if count == 1 {
		return writeReservation(w, &reservation)
	}
	batch := reservation // only a batch escapes to the heap
	w.lease.SetNumberCount(count)
	return w.streamBody(func() error { return writeReservation(w, &batch) })
}

func writeReservation(w *responseWriter, reservation *service.Reservation) error {
	w.beginJSON("{")
	appendReservationFields(w, reservation)
	return w.endJSON("}")
}

// sendObjectList streams an object with one array of length objects, whose
// fields appendFields writes.
func sendObjectList(w *responseWriter, name string, length int, appendFields func(index int)) error {
	return w.streamBody(func() error {
		w.beginJSON(`{"` + name + `":[`)
		for index := range length {
			w.flushIfFull()
			if index > 0 {
				w.appendText(",")
			}
			w.appendText("{")
			appendFields(index)
			w.appendText("}")
		}
		return w.endJSON("]}")
	})
}

// appendReservationFields appends the fields of an api.Reservation without building one.
func appendReservationFields(w *responseWriter, reservation *service.Reservation) {
	warnings := reservation.ListWarnings()
	if len(warnings) > 0 && (w.stream == nil || !w.stream.isStarted) {
		w.setLanguageHeaders()
	}
	w.appendText(`"numbers":[`)
	appendNumbers(w, reservation)
	w.buffer = strconv.AppendInt(append(w.buffer, `],"first":"`...), reservation.GetFirst(), 10)
	w.buffer = strconv.AppendInt(append(w.buffer, `","last":"`...), reservation.GetLast(), 10)
	w.buffer = reservation.GetPeriod().Append(append(w.buffer, `","period":"`...))
	if len(warnings) == 0 {
		w.appendText(`","warnings":[]`)
	} else {
		w.buffer = appendJSON(append(w.buffer, `","warnings":`...), warnings)
	}
	if reservation.CurrentFor > 0 {
		w.buffer = strconv.AppendInt(append(w.buffer, `,"current_for_ms":`...), reservation.CurrentFor.Milliseconds(), 10)
	}
}

// appendNumbers appends the numbers as JSON strings, formatting them in place.
// The numbers of one reservation differ only in letters and digits, so if one
// needs no escaping, the rest are appended in bulk.
func appendNumbers(w *responseWriter, reservation *service.Reservation) {
	const separator = `","`
	formatter := reservation.NewFormatter()
	prefix, plainNumberBytes := `"`, 0
	for formatter.HasNext() {
		if plainNumberBytes > 0 {
			count := min(max(w.getAvailableBytes()/plainNumberBytes, 1), maxNumbersPerAppend)
			w.buffer = formatter.AppendNext(w.buffer, prefix, int64(count))
		} else {
			start := len(w.buffer) + len(prefix)
			w.buffer = formatter.AppendNext(w.buffer, prefix, 1)
			if bytes.ContainsFunc(w.buffer[start:], needsJSONEscape) {
				w.buffer = escapeTail(w.buffer, start)
			} else {
				plainNumberBytes = len(w.buffer) - start + len(separator)
			}
		}
		prefix = separator
		w.flushIfFull()
	}
	w.appendText(`"`)
}

func needsJSONEscape(r rune) bool { return r < ' ' || r == '"' || r == '\\' }

// escapeTail escapes buffer[start:], which follows an opening quote, and leaves the string open.
func escapeTail(buffer []byte, start int) []byte {
	quoted, _ := jsontext.AppendQuote(buffer[:start-1], string(buffer[start:])) // it replaces the invalid UTF-8 that it reports
	return quoted[:len(quoted)-1]
}
