package httpapi

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"net/http"

	"github.com/valyala/fasthttp"

	"example.com/numero/api"
	"example.com/numero/httpapi/wire"
	"example.com/numero/internal/catalog"
	"example.com/numero/service"
)

const jsonContentType = "application/json"

var encodeOptions = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))

// responseWriter sends one response: whole, with the methods of this file, or in
// chunks, with those of stream.go.
type responseWriter struct {
	http     *fasthttp.RequestCtx
	lease    *service.Lease
	language catalog.Language

	// buffer holds the unsent part of a JSON body that a handler appends to.
	buffer []byte
	// pooledChunk backs buffer once the body has outgrown service.FreeBufferBytes.
	pooledChunk *[chunkBytes]byte
	stream      *bodyStream
}

func (w *responseWriter) setHeader(name, value string) { w.http.Response.Header.Set(name, value) }

// HandleWarning implements service.WarningHandler.
func (w *responseWriter) HandleWarning(warning api.Warning) {
	w.setHeader(wire.HeaderWarning, wire.FormatWarning(warning))
}

// setLanguageHeaders marks a response that can contain localized text.
func (w *responseWriter) setLanguageHeaders() {
	w.setHeader(fasthttp.HeaderContentLanguage, w.language.String())
	w.setHeader(fasthttp.HeaderVary, fasthttp.HeaderAcceptLanguage)
}

func (w *responseWriter) setStatusAndType(status int, contentType string) {
	w.http.SetStatusCode(status)
	w.http.SetContentType(contentType)
	w.setHeader("X-Content-Type-Options", "nosniff")
	w.setHeader("Cache-Control", "no-store")
}

func (w *responseWriter) sendBytes(status int, contentType string, body []byte) {
	w.setStatusAndType(status, contentType)
	w.http.Response.SetBodyRaw(body)
}

// sendResult takes the return values of an operation. It sends result with
// status 200 if err is nil, and otherwise returns err.
func (w *responseWriter) sendResult[T any](result T, err error) error {
	if err != nil {
		return err
	}
	return w.sendJSON(http.StatusOK, result)
}

// sendNoContent is sendResult for an operation that returns only an error.
func (w *responseWriter) sendNoContent(err error) error {
	if err == nil {
		w.http.SetStatusCode(http.StatusNoContent)
	}
	return err
}

// sendJSON returns overloaded if memory is short, but only for a GET, which has no effect to report.
func (w *responseWriter) sendJSON[T any](status int, value T) error {
	body, err := json.Marshal(&value, encodeOptions)
	if err != nil {
		return err
	}
	return w.sendEncodedJSON(status, body)
}

func (w *responseWriter) sendEncodedJSON(status int, body []byte) error {
	if len(body) > service.FreeBufferBytes && w.http.IsGet() {
		err := w.lease.ReserveBufferBytes(len(body))
		if err != nil {
			return err
		}
	}
	w.setLanguageHeaders()
	w.sendBytes(status, jsonContentType, append(body, '\n'))
	return nil
}

func (w *responseWriter) sendProblem(problem *api.Problem) {
	w.http.Response.Header.Del("ETag")
	w.http.Response.Header.Del("Content-Disposition")
	w.setHeader(wire.HeaderRequestID, problem.RequestID)
	if problem.Retryable {
		w.setHeader("Retry-After", "1")
	}
	if problem.Code == api.CodeUnauthenticated {
		w.setHeader("WWW-Authenticate", "Bearer")
	}
	w.setLanguageHeaders()
	w.sendBytes(problem.Status, "application/problem+json", append(appendJSON(nil, problem), '\n'))
}

// appendJSON is for the types of package api, whose encoding cannot fail.
func appendJSON[T any](buffer []byte, value T) []byte {
	encoded, _ := json.Marshal(value, encodeOptions)
	return append(buffer, encoded...)
}
