package client

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/numero/api"
)

// For reserves, encoding/json/v2 would take most of the client's CPU time, as
// BenchmarkParseBatch and BenchmarkParseReservation show. This file encodes the usual call and
// parses the usual response, and falls back to that package for any other.

// encode rejects text that is not UTF-8: replacing the invalid bytes would make two
// different references or scopes equal.
func encode[Body any](body Body) ([]byte, error) {
	data, err := json.Marshal(body)
	if syntaxErr, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, newInvalidError("the request holds text that is not valid UTF-8, at %.200q", syntaxErr.JSONPointer)
	}
	if err != nil {
		return nil, err
	}
	if len(data) > api.MaxBodyBytes {
		return nil, api.NewProblem(api.CodeTooLarge, fmt.Sprintf("the request takes %d bytes and the limit is %d; split it", len(data), api.MaxBodyBytes))
	}
	return data, nil
}

// appendOpenCall appends call as a JSON object without its closing brace.
func appendOpenCall(buffer []byte, call *api.Call) ([]byte, error) {
	fields := [...]struct{ prefix, value string }{
		{`,"idempotency_key":"`, call.IdempotencyKey}, {`,"scope":"`, call.Scope}, {`,"date":"`, call.Date},
		{`,"reference":"`, call.Reference}, {`,"actor":"`, call.Actor}, {`,"source":"`, call.Source},
	}
	out := append(append(append(buffer, `{"sequence":"`...), call.Sequence...), '"')
	isPlain := len(call.Vars) == 0 && isPlainASCII(call.Sequence)
	for i := range fields {
		if field := &fields[i]; field.value != "" {
			out = append(append(append(out, field.prefix...), field.value...), '"')
			isPlain = isPlain && isPlainASCII(field.value)
		}
	}
	if !isPlain {
		encoded, err := encode(*call)
		return append(buffer, bytes.TrimSuffix(encoded, []byte("}"))...), err
	}
	if call.Count != nil {
		out = strconv.AppendInt(append(out, `,"count":`...), int64(*call.Count), 10)
	}
	return out, nil
}

// isPlainASCII reports whether text is printable ASCII that needs no JSON escape.
func isPlainASCII(text string) bool {
	for i := range len(text) {
		if b := text[i]; b < ' ' || b > '~' || b == '"' || b == '\\' {
			return false
		}
	}
	return true
}

// parseReservation sets p.result.Reservation from the response to an unbatched reserve.
func parseReservation(body []byte, p *pendingReserve) error {
	if scanReservation(body, p) {
		return nil
	}
	p.result.Reservation = api.Reservation{}
	if json.Unmarshal(body, &p.result.Reservation) != nil || len(p.result.Numbers) == 0 {
		return errNotNumero
	}
	return nil
}

// parseBatchResults sets the result or the failure of each reserve of batch.
func parseBatchResults(body []byte, batch []*pendingReserve) error {
	if scanBatchResults(body, batch) {
		return nil
	}
	return unmarshalBatchResults(body, batch)
}

func unmarshalBatchResults(body []byte, batch []*pendingReserve) error {
	var decoded api.CallsResponse
	if json.Unmarshal(body, &decoded) != nil || len(decoded.Results) != len(batch) {
		return errNotNumero
	}
	for i, result := range decoded.Results {
		p := batch[i]
		switch {
		case result.Error != nil:
			p.failure = newProblemFailure(result.Error)
		case result.Reservation == nil || len(result.Reservation.Numbers) == 0:
			p.failure = &failure{err: errNotNumero}
		default:
			p.result, p.failure = Reservation{Reservation: *result.Reservation, Replayed: result.Replayed}, nil
		}
	}
	return nil
}

// scanReservation is the fast path of parseReservation. If it returns false, p.result is unspecified.
func scanReservation(body []byte, p *pendingReserve) bool {
	s := newScanner(body)
	s.readReservation(&p.result.Reservation, p.getCount())
	return s.isAtEnd()
}

// scanBatchResults is the fast path of parseBatchResults, for a response without errors.
// If it returns false, the results are unspecified.
func scanBatchResults(body []byte, batch []*pendingReserve) bool {
	s := newScanner(body)
	separator := `{"results":[{`
	for _, p := range batch {
		s.expect(separator)
		p.result.Replayed, p.failure = s.skip(`"replayed":true,`), nil
		s.expect(`"reservation":`)
		s.readReservation(&p.result.Reservation, p.getCount())
		separator = `},{`
	}
	s.expect(`}]}`)
	return s.isAtEnd()
}

// scanner reads JSON without escapes, in the exact layout that a node writes.
// After the first mismatch, every method does nothing.
type scanner struct {
	rest   []byte
	failed bool
	// lastPeriod saves an allocation when consecutive reservations have one period.
	lastPeriod string
}

func newScanner(body []byte) scanner {
	return scanner{rest: body, failed: bytes.IndexByte(body, '\\') >= 0}
}

func (s *scanner) isAtEnd() bool {
	return !s.failed && len(bytes.TrimSuffix(s.rest, []byte("\n"))) == 0
}

// skip consumes text if the input starts with it.
func (s *scanner) skip(text string) bool {
	found := !s.failed && len(s.rest) >= len(text) && string(s.rest[:len(text)]) == text
	if found {
		s.rest = s.rest[len(text):]
	}
	return found
}

func (s *scanner) expect(text string) { s.failed = !s.skip(text) }

// readUntil returns the input before delimiter, and consumes both.
func (s *scanner) readUntil(delimiter byte) []byte {
	index := bytes.IndexByte(s.rest, delimiter)
	if s.failed || index < 0 {
		s.failed = true
		return nil
	}
	before := s.rest[:index]
	s.rest = s.rest[index+1:]
	return before
}

// readInteger reads a non-negative int64 and the delimiter after it.
func (s *scanner) readInteger(delimiter byte) int64 {
	const maxDigits = 19
	digits := s.readUntil(delimiter)
	var value uint64
	for _, digit := range digits {
		s.failed = s.failed || digit < '0' || digit > '9'
		value = value*10 + uint64(digit-'0')
	}
	s.failed = s.failed || len(digits) == 0 || len(digits) > maxDigits || value > math.MaxInt64
	return int64(value)
}

// readReservation reuses the capacity of r.Numbers. count is the expected length.
func (s *scanner) readReservation(r *api.Reservation, count int) {
	s.expect(`{"numbers":["`)
	r.Numbers = s.splitNumbers(slices.Grow(r.Numbers[:0], min(max(count, 1), api.MaxCount)), string(s.readUntil(']')))
	s.expect(`,"first":"`)
	r.First = api.Value(s.readInteger('"'))
	s.expect(`,"last":"`)
	r.Last = api.Value(s.readInteger('"'))
	s.expect(`,"period":"`)
	if period := s.readUntil('"'); string(period) != s.lastPeriod {
		s.lastPeriod = string(period)
	}
	r.Period = s.lastPeriod
	s.expect(`,"warnings":[`)
	r.Warnings = s.readWarnings()
	r.CurrentForMS = 0
	if s.skip(`,"current_for_ms":`) {
		r.CurrentForMS = s.readInteger('}')
	} else {
		s.expect(`}`)
	}
}

// splitNumbers appends the substrings of a list such as a","b","c" to numbers.
func (s *scanner) splitNumbers(numbers []string, list string) []string {
	const separator = `","`
	for {
		end := strings.IndexByte(list, '"')
		switch {
		case end >= 0 && end == len(list)-1:
			return append(numbers, list[:end])
		case end < 0 || !strings.HasPrefix(list[end:], separator):
			s.failed = true
			return nil
		}
		numbers, list = append(numbers, list[:end]), list[end+len(separator):]
	}
}

// readWarnings reads the elements of an array of warnings, and its closing bracket.
func (s *scanner) readWarnings() []api.Warning {
	warnings := []api.Warning{}
	for !s.failed && !s.skip(`]`) {
		if len(warnings) > 0 {
			s.expect(`,`)
		}
		s.expect(`{"code":"`)
		code := string(s.readUntil('"'))
		s.expect(`,"detail":"`)
		warnings = append(warnings, api.Warning{Code: code, Detail: string(s.readUntil('"'))})
		s.expect(`}`)
	}
	return warnings
}
