package httpapi

import (
	"cmp"
	"crypto/rand"
	"errors"
	"strings"

	"example.com/numero/api"
	"example.com/numero/httpapi/wire"
	"example.com/numero/internal/catalog"
	"example.com/numero/service"
)

const maxRequestIDBytes = 128

// statusError is an error for which HTTP has a more specific status than that of its code.
type statusError struct {
	status int
	error
}

func (e *statusError) Unwrap() error { return e.error }

func convertToProblem(err error, language catalog.Language) *api.Problem {
	problem := service.ConvertError(err).Localize(language)
	if specific, ok := errors.AsType[*statusError](err); ok {
		problem.Status, problem.Title = specific.status, catalog.GetStatusTitle(specific.status, language)
	}
	return problem
}

// getRequestID returns the client's request id, or "" unless it is safe to echo and to log.
func getRequestID(c *requestContext) string {
	id := c.getHeader(wire.HeaderRequestID)
	if len(id) > maxRequestIDBytes || strings.ContainsFunc(id, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return ""
	}
	return id
}

func newRequestID() string { return strings.ToLower(rand.Text()[:16]) }

// reportError logs err under a request id, and returns its problem with that id.
func reportError(c *requestContext, err error) *api.Problem {
	problem := convertToProblem(err, c.response.language)
	problem.RequestID = cmp.Or(getRequestID(c), newRequestID())
	method, path := string(c.http.Method()), string(c.http.URI().PathOriginal())
	if problem.Code == api.CodeInternal {
		c.logger.Error("a call failed", "request_id", problem.RequestID, "method", method, "path", path, "error", err)
	} else {
		c.logger.Debug("a call was refused", "request_id", problem.RequestID, "method", method, "path", path, "code", problem.Code)
	}
	return problem
}
