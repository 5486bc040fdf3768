package httpapi

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"net/http"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"example.com/numero/api"
	"example.com/numero/internal/catalog"
	"example.com/numero/service"
)

const (
	minBodyBufferBytes = 512
	maxFieldPathBytes  = 200
	byteOrderMark      = "\ufeff"
	gzipMagic          = "\x1f\x8b"
)

var decodeOptions = json.RejectUnknownMembers(true)

// decodeBody reads the body as JSON, whatever its Content-Type. An empty body
// is {}. It can be called more than once.
func decodeBody[T any](c *requestContext) (T, error) {
	var zero T
	err := readBody(c)
	if err != nil {
		return zero, err
	}
	text := bytes.TrimSpace(bytes.TrimPrefix(c.body, []byte(byteOrderMark)))
	if len(text) == 0 || string(text) == "{}" {
		return zero, nil
	}
	if len(text) > service.FreeBufferBytes {
		c.lease.AcquireCPU()
		defer c.lease.ReleaseCPU()
	}
	request := new(T)
	err = json.Unmarshal(text, request, decodeOptions)
	if err != nil {
		return zero, convertBodyError(c, err)
	}
	return *request, nil
}

// readBody fills c.body. The buffer grows only as bytes arrive, so a slow client holds little memory.
func readBody(c *requestContext) error {
	length, stream := c.http.Request.Header.ContentLength(), c.http.RequestBodyStream()
	if c.isBodyRead || length == 0 || stream == nil {
		return nil
	}
	for length <= api.MaxBodyBytes && len(c.body) <= api.MaxBodyBytes {
		if len(c.body) == cap(c.body) {
			if err := growBodyBuffer(c, length); err != nil {
				return err
			}
		}
		byteCount, err := stream.Read(c.body[len(c.body):cap(c.body)])
		c.body = c.body[:len(c.body)+byteCount]
		switch {
		case errors.Is(err, os.ErrDeadlineExceeded):
			return newTimeoutError()
		case err != nil && (err != io.EOF || len(c.body) < length):
			return service.NewInvalidError("", catalog.BodyTruncated())
		case err == io.EOF && len(c.body) <= api.MaxBodyBytes:
			c.isBodyRead = true
			return nil
		}
	}
	return newBodyTooLargeError()
}

// growBodyBuffer doubles c.body, up to contentLength+1 bytes if that is known.
func growBodyBuffer(c *requestContext, contentLength int) error {
	growth := max(len(c.body), minBodyBufferBytes)
	remaining := contentLength - len(c.body) // negative if the length is unknown
	if remaining >= 0 {
		growth = min(growth, remaining+1)
	}
	// Rejecting a body before it is read, and not halfway, keeps an overload cheap.
	if remaining > service.FreeBufferBytes {
		if err := c.lease.CheckBufferBytes(remaining); err != nil {
			return err
		}
	}
	if len(c.body)+growth > service.FreeBufferBytes {
		if err := c.lease.ReserveBufferBytes(growth); err != nil {
			return err
		}
	}
	c.body = append(make([]byte, 0, len(c.body)+growth), c.body...)
	return nil
}

func newBodyTooLargeError() error {
	return service.NewError(api.CodeTooLarge, "", catalog.BodyTooLarge(api.MaxBodyBytes>>20))
}

// convertBodyError names compression as the cause of a JSON error, if the body is compressed.
func convertBodyError(c *requestContext, err error) error {
	encoding := c.getHeader("Content-Encoding")
	if bytes.HasPrefix(c.body, []byte(gzipMagic)) {
		encoding = "gzip"
	}
	if encoding == "" || strings.EqualFold(encoding, "identity") {
		return convertJSONError(err)
	}
	c.response.setHeader("Accept-Encoding", "identity")
	return &statusError{http.StatusUnsupportedMediaType, service.NewInvalidError("", catalog.BodyEncoded(encoding))}
}

func convertJSONError(err error) error {
	if syntactic, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			field := formatFieldPath(syntactic.JSONPointer)
			return service.NewInvalidError(field, catalog.JSONFieldRepeated(field))
		}
		return service.NewInvalidError("", catalog.JSONSyntaxError(syntactic.ByteOffset, syntactic.Err.Error()))
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return service.NewInvalidError("", catalog.JSONInvalid(err.Error()))
	}
	field := formatFieldPath(semantic.JSONPointer)
	switch {
	case errors.Is(err, json.ErrUnknownName):
		return service.NewInvalidError(field, catalog.JSONFieldUnknown(field, strings.Join(listFieldNames(semantic.GoType), ", ")))
	case field == "":
		return service.NewInvalidError("", catalog.JSONNotObject())
	case errors.Is(err, strconv.ErrRange):
		return service.NewInvalidError(field, catalog.JSONFieldOutOfRange(catalog.FieldLabel(field)))
	default:
		return service.NewInvalidError(field, catalog.JSONFieldWrongType(catalog.FieldLabel(field), describeExpectedType(semantic)))
	}
}

func formatFieldPath(pointer jsontext.Pointer) string {
	path := strings.Join(slices.Collect(pointer.Tokens()), ".")
	return strings.ToValidUTF8(path[:min(len(path), maxFieldPathBytes)], "")
}

func listFieldNames(object reflect.Type) []string {
	if object == nil || object.Kind() != reflect.Struct {
		return nil
	}
	var names []string
	for _, field := range reflect.VisibleFields(object) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func describeExpectedType(err *json.SemanticError) catalog.Message {
	switch {
	case errors.Is(err, api.ErrValue):
		return catalog.JSONTypeValue()
	case errors.Is(err, api.ErrDuration):
		return catalog.JSONTypeDuration()
	case err.GoType == nil:
		return catalog.JSONTypeOther()
	}
	switch err.GoType.Kind() {
	case reflect.String:
		return catalog.JSONTypeString()
	case reflect.Bool:
		return catalog.JSONTypeBoolean()
	case reflect.Int, reflect.Int64:
		return catalog.JSONTypeInteger()
	case reflect.Float64:
		return catalog.JSONTypeNumber()
	case reflect.Slice:
		return catalog.JSONTypeArray()
	default:
		return catalog.JSONTypeObject()
	}
}
