package loadgen

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http/httputil"
	"strconv"

	"example.com/numero/api"
	"example.com/numero/httpapi/wire"
)

// HTTPRequest is the variable part of one request. Its slices arrive empty, with
// the capacity of the previous request's.
type HTTPRequest struct {
	Sequence, IdempotencyKey, Body []byte
	// Counter becomes Response.Counter.
	Counter int
}

// HTTP is the Protocol for a route under /v1/sequences/{key}, over HTTP/1.1.
type HTTP struct {
	// Host is the Host header. PathPrefix precedes /v1. Token and Tenant may be "".
	Host, PathPrefix, Token, Tenant string
	// Method and PathSuffix name the route, as in POST and /reserve.
	Method, PathSuffix string
	// Count is how many numbers each response must contain. With 0, a response counts as a read.
	Count int
	// Fill completes the request with serial.
	Fill func(serial int64, request *HTTPRequest)

	request HTTPRequest
	// fixedHeaders follows the sequence's key in every request.
	fixedHeaders string
}

// AppendRequest implements Protocol.
func (h *HTTP) AppendRequest(buffer []byte, serial int64, response *Response) []byte {
	if h.fixedHeaders == "" {
		h.fixedHeaders = h.formatFixedHeaders()
	}
	r := &h.request
	*r = HTTPRequest{Sequence: r.Sequence[:0], IdempotencyKey: r.IdempotencyKey[:0], Body: r.Body[:0]}
	h.Fill(serial, r)
	response.Counter = r.Counter
	buffer = append(append(buffer, h.Method...), ' ')
	buffer = append(append(buffer, h.PathPrefix...), "/v1/sequences/"...)
	buffer = append(append(buffer, r.Sequence...), h.fixedHeaders...)
	buffer = strconv.AppendInt(buffer, int64(len(r.Body)), 10)
	if len(r.IdempotencyKey) > 0 {
		buffer = append(append(buffer, "\r\n"+wire.HeaderIdempotencyKey+": "...), r.IdempotencyKey...)
	}
	return append(append(buffer, "\r\n\r\n"...), r.Body...)
}

func (h *HTTP) formatFixedHeaders() string {
	headers := h.PathSuffix + " HTTP/1.1\r\nHost: " + h.Host + "\r\n"
	if h.Token != "" {
		headers += "Authorization: Bearer " + h.Token + "\r\n"
	}
	if h.Tenant != "" {
		headers += wire.HeaderTenant + ": " + h.Tenant + "\r\n"
	}
	return headers + "Content-Length: "
}

// ParseResponse implements Protocol. A Numero error is returned as an *api.Problem.
func (h *HTTP) ParseResponse(data []byte, response *Response) error {
	statusLine, body, err := splitHTTPResponse(data, response)
	if err != nil {
		return err
	}
	if !bytes.HasPrefix(statusLine, []byte("HTTP/1.1 200")) {
		problem := new(api.Problem)
		if json.Unmarshal(body, problem) == nil && problem.Code != "" {
			return problem
		}
		return fmt.Errorf("%s returned %.100q with the body %.200q", h.Host, statusLine, body)
	}
	if h.Count == 0 {
		response.AddRead()
		return nil
	}
	addReservedNumbers(body, response)
	if response.count != h.Count {
		return fmt.Errorf("requested %d numbers and received %d: %.200q", h.Count, response.count, body)
	}
	return nil
}

// splitHTTPResponse returns the status line and the decoded body, and sets response.closeConnection.
func splitHTTPResponse(data []byte, response *Response) (statusLine, body []byte, err error) {
	lineEnd := []byte("\r\n")
	head, body, isComplete := bytes.Cut(data, []byte("\r\n\r\n"))
	if !isComplete {
		return nil, nil, errIncomplete
	}
	statusLine, headers, _ := bytes.Cut(head, lineEnd)
	contentLength, isChunked := -1, false
	for header := range bytes.SplitSeq(headers, lineEnd) {
		name, value, _ := bytes.Cut(header, []byte(":"))
		switch {
		case isHeader(name, "Content-Length"):
			length, _ := ParseTrailingDigits(value)
			contentLength = int(length)
		case isHeader(name, "Transfer-Encoding"):
			isChunked = true
		case isHeader(name, "Connection"):
			response.closeConnection = bytes.EqualFold(bytes.TrimSpace(value), []byte("close"))
		}
	}
	switch {
	case isChunked && !bytes.HasSuffix(data, []byte("\r\n0\r\n\r\n")), len(body) < contentLength:
		return nil, nil, errIncomplete
	case isChunked:
		body, err = io.ReadAll(httputil.NewChunkedReader(bytes.NewReader(body)))
	case contentLength < 0:
		err = fmt.Errorf("the response %.100q has neither Content-Length nor chunks", statusLine)
	}
	response.closeConnection = response.closeConnection || err != nil
	return statusLine, body, err
}

func isHeader(name []byte, expected string) bool {
	return len(name) == len(expected) && bytes.EqualFold(name, []byte(expected))
}

// addReservedNumbers adds the "numbers" of a reservation. They stay escaped, which keeps distinct ones distinct.
func addReservedNumbers(body []byte, response *Response) {
	_, list, _ := bytes.Cut(body, []byte(`"numbers":[`))
	for len(list) > 0 && list[0] == '"' {
		end := findClosingQuote(list)
		if end < 0 {
			return
		}
		response.AddNumber(list[1:end])
		list = list[min(end+len(`",`), len(list)):]
	}
}

// findClosingQuote returns the index of the quote that ends the JSON string at the start of text, or -1.
func findClosingQuote(text []byte) int {
	if end := 1 + bytes.IndexByte(text[1:], '"'); end > 0 && text[end-1] != '\\' {
		return end
	}
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i
		}
	}
	return -1
}
