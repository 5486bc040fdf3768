package httpapi

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/valyala/fasthttp"
	"github.com/valyala/fasthttp/fasthttputil"

	"example.com/numero/api"
	"example.com/numero/internal/catalog"
	"example.com/numero/service"
)

const (
	// Each connection holds a buffer of both sizes, and ten thousand must fit in a small node.
	maxHeaderBytes   = 12 << 10
	writeBufferBytes = 2 << 10

	headerTimeout = 10 * time.Second
	bodyTimeout   = 30 * time.Second
	// Longer than the 60 to 90 s of common proxies and clients, so that they
	// close first and never send into a connection that is closing.
	idleTimeout = 2 * time.Minute
	lingerTime  = 500 * time.Millisecond
	// unknownLength is the content length of a chunked body.
	unknownLength = -1
)

// newProtocolServer returns the HTTP/1.1 server, without its handler.
func newProtocolServer(logger *slog.Logger) *fasthttp.Server {
	return &fasthttp.Server{
		ReadBufferSize:  maxHeaderBytes,
		WriteBufferSize: writeBufferBytes,
		ReadTimeout:     headerTimeout,
		IdleTimeout:     idleTimeout,
		HeaderReceived: func(header *fasthttp.RequestHeader) (config fasthttp.RequestConfig) {
			if header.ContentLength() > 0 || header.ContentLength() == unknownLength {
				config.ReadTimeout = bodyTimeout
			}
			return config
		},
		// A handler reads what is past the first bytes, after authorization and a buffer reservation.
		StreamRequestBody:            true,
		MaxRequestBodySize:           service.FreeBufferBytes,
		DisablePreParseMultipartForm: true,
		NoDefaultServerHeader:        true,
		NoDefaultContentType:         true,
		// The library's errors quote headers, and so tokens.
		Logger: log.New(io.Discard, "", 0),
		ErrorHandler: func(request *fasthttp.RequestCtx, err error) {
			cause := slog.Attr{}
			if secured, ok := request.Conn().(*tls.Conn); ok && !secured.ConnectionState().HandshakeComplete {
				cause = slog.Any("tls", err)
			}
			if plain, ok := errors.AsType[tls.RecordHeaderError](err); ok && plain.Conn != nil {
				_, _ = io.WriteString(plain.Conn, "HTTP/1.0 400 Bad Request\r\n\r\nThis port speaks TLS: use https://.\n")
			}
			problem := rejectRequest(request, convertReadError(err))
			logger.Debug("a request could not be read", "request_id", problem.RequestID, "from", request.RemoteAddr(), "code", problem.Code, "detail", problem.Detail, cause)
		},
		ExpectHandler: func(request *fasthttp.RequestCtx) int {
			if request.Request.Header.ContentLength() > api.MaxBodyBytes {
				return rejectRequest(request, newBodyTooLargeError()).Status
			}
			return http.StatusContinue
		},
	}
}

// rejectRequest responds to a request that reaches no handler, and closes its connection.
func rejectRequest(request *fasthttp.RequestCtx, err error) *api.Problem {
	response := responseWriter{http: request, language: negotiateLanguage(request)}
	problem := convertToProblem(err, response.language)
	problem.RequestID = newRequestID()
	response.sendProblem(problem)
	closeAfterResponse(request)
	return problem
}

// convertReadError describes why fasthttp could not read a request.
func convertReadError(err error) error {
	if _, isTooLong := errors.AsType[*fasthttp.ErrSmallBuffer](err); isTooLong {
		tooLarge := service.NewError(api.CodeTooLarge, "", catalog.HeadersTooLarge(maxHeaderBytes>>10))
		return &statusError{http.StatusRequestHeaderFieldsTooLarge, tooLarge}
	}
	// A client's pool can hold an unused connection. Clients discard it on a 408,
	// but would take any other status for the response to their next request.
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return newTimeoutError()
	}
	return service.NewInvalidError("", catalog.RequestMalformed())
}

func newTimeoutError() error {
	return service.NewError(api.CodeTimedOut, "", catalog.RequestTimedOut())
}

// linger delays the close of a connection whose client may still be sending.
// Closing it at once would reset it, and the client could lose the response.
type linger struct{}

func (linger) Close() error {
	time.Sleep(lingerTime)
	return nil
}

// closeAfterResponse ends a connection after the response, instead of reading the rest of the request.
func closeAfterResponse(request *fasthttp.RequestCtx) {
	request.SetConnectionClose()
	request.SetUserValue(linger{}, linger{})
}

// NewTransport returns a transport that reaches the API over in-memory pipes, without a port.
func (a *API) NewTransport() *http.Transport {
	server := newProtocolServer(a.logger)
	server.Handler = a.serveRequest
	return &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		pipe := fasthttputil.NewPipeConns()
		go func() { _ = server.ServeConn(pipe.Conn1()) }() // the client sees any error
		return pipe.Conn2(), nil
	}}
}
