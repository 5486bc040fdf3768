package httpapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/v2"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"
	"github.com/prometheus/client_golang/prometheus"

	"example.com/numero/cluster"
	"example.com/numero/httpapi/wire"
	"example.com/numero/service"
)

var testSecret = []byte("a secret that is long enough for the tests")

var loadSpec = sync.OnceValues(func() (*openapi3.T, routers.Router) {
	doc, err := openapi3.NewLoader().LoadFromData(spec)
	if err == nil {
		err = doc.Validate(context.Background())
	}
	if err != nil {
		panic(err)
	}
	router, err := gorillamux.NewRouter(doc)
	if err != nil {
		panic(err)
	}
	return doc, router
})

// testClient sends requests to one node's API, and validates each against openapi.yaml.
type testClient struct {
	t       testing.TB
	api     *API
	node    *cluster.Node
	server  *Server
	client  *http.Client
	headers []string
	clock   *atomic.Int64 // how far the cluster's time is ahead of testEpoch
}

var testEpoch = time.Date(2024, 3, 15, 10, 0, 0, 0, time.UTC)

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// testOptions are those of a test node's service and API.
type testOptions struct {
	NoAuth   bool
	DevToken string
	Logger   *slog.Logger
}

func (c testClient) getUsage() service.Usage { return c.api.service.Admission.GetUsage() }

// startNodes returns a root client for each node of a new cluster, whose clock is frozen.
func startNodes(t testing.TB, count int, o testOptions) []testClient {
	t.Helper()
	clock := new(atomic.Int64)
	var clients []testClient
	for i := range count {
		config := cluster.Config{DataDir: t.TempDir(), Name: fmt.Sprint("n", i+1)}
		if i > 0 {
			config.Join = []string{clients[0].node.GetGossipAddr()}
		}
		clients = append(clients, startNode(t, config, clock, o))
		if i == 0 {
			clients[0].post("/v1/cluster/init", "").requireSuccess()
		}
		requireNoError(t, clients[i].node.WaitUntilReady(t.Context()))
	}
	return clients
}

func startNode(t testing.TB, config cluster.Config, clock *atomic.Int64, o testOptions) testClient {
	t.Helper()
	config.RaftAddr, config.GossipAddr, config.Secrets = "127.0.0.1:0", "127.0.0.1:0", [][]byte{testSecret}
	config.Monotonic = func() time.Duration { return time.Duration(clock.Load()) }
	config.Now = func() time.Time { return testEpoch.Add(time.Duration(clock.Load())) }
	node, err := cluster.Start(config)
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, node.Shutdown(context.Background())) })
	registry := prometheus.NewRegistry()
	api, client := New(service.New(node, service.Options{NoAuth: o.NoAuth, DevToken: o.DevToken, Metrics: registry}), Options{Logger: o.Logger, Registry: registry}), &http.Client{Transport: &http.Transport{}}
	server := startServer(t, ServerOptions{}, api.serveRequest)
	t.Cleanup(client.CloseIdleConnections)
	return testClient{t: t, api: api, node: node, server: server, client: client, clock: clock}.withToken(cluster.RootCredential(testSecret))
}

func startSingleNode(t *testing.T) testClient {
	t.Helper()
	t.Parallel()
	return startNodes(t, 1, testOptions{})[0]
}

func (c testClient) withHeader(name, value string) testClient {
	c.headers = append(c.headers[:len(c.headers):len(c.headers)], name, value)
	return c
}

func (c testClient) withToken(token string) testClient {
	return c.withHeader("Authorization", "Bearer "+token)
}
func (c testClient) withIdempotencyKey(key string) testClient {
	return c.withHeader(wire.HeaderIdempotencyKey, key)
}
func (c testClient) withTest(t testing.TB) testClient {
	c.t = t
	return c
}

func (c testClient) get(path string) testResponse { c.t.Helper(); return c.sendRequest(get, path, "") }
func (c testClient) post(path, body string) testResponse {
	c.t.Helper()
	return c.sendRequest(post, path, body)
}

func (c testClient) defineSequence(key, definition string) testResponse {
	c.t.Helper()
	return c.sendRequest(put, "/v1/sequences/"+key, definition)
}

func (c testClient) reserve(key, body string) testResponse {
	c.t.Helper()
	return c.post("/v1/sequences/"+key+"/reserve", body)
}

func (c testClient) createToken(request string) wire.Token {
	c.t.Helper()
	return decodeResponse[wire.Token](c.post("/v1/tokens", request))
}

func (c testClient) newRequest(method, path, body string) *http.Request {
	r, err := http.NewRequestWithContext(c.t.Context(), method, "http://"+c.server.Addr().String()+path, strings.NewReader(body))
	requireNoError(c.t, err)
	r.Host = "localhost:7400"
	for i := 0; i < len(c.headers); i += 2 {
		if r.Header.Set(c.headers[i], c.headers[i+1]); c.headers[i] == "Host" {
			r.Host = c.headers[i+1]
		}
	}
	return r
}

func (c testClient) serveRequest(r *http.Request) *httptest.ResponseRecorder {
	c.t.Helper()
	response, err := c.client.Do(r)
	requireNoError(c.t, err)
	defer response.Body.Close()
	w := httptest.NewRecorder()
	maps.Copy(w.Header(), response.Header)
	w.WriteHeader(response.StatusCode)
	_, err = w.Body.ReadFrom(response.Body)
	requireNoError(c.t, err)
	return w
}

// waitUntil polls done, for an effect that follows a response.
func waitUntil(t testing.TB, what string, done func() bool) {
	t.Helper()
	for limit := time.Now().Add(20 * time.Second); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatal("timeout waiting until " + what)
		}
	}
}

func (c testClient) sendRequest(method, path, body string) testResponse {
	c.t.Helper()
	w := c.serveRequest(c.newRequest(method, path, body))
	a := testResponse{c.t, fmt.Sprintf("%s %s %.200s", method, path, body), w}
	if err := validateAgainstSpec(c.newRequest(method, path, strings.TrimPrefix(body, "\ufeff")), w); err != nil {
		c.t.Errorf("%s departs from openapi.yaml: %.2000v", a.call, err)
	}
	return a
}

// validateAgainstSpec checks every response, and every request that was accepted.
func validateAgainstSpec(r *http.Request, w *httptest.ResponseRecorder) error {
	_, router := loadSpec()
	route, params, err := router.FindRoute(r)
	if err != nil {
		return nil // TestEveryRouteIsInTheSpec checks that the routes match
	}
	if r.Header.Del("Content-Type"); r.ContentLength != 0 {
		r.Header.Set("Content-Type", "application/json")
	}
	options := &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, IncludeResponseStatus: true}
	in := &openapi3filter.RequestValidationInput{Request: r, PathParams: params, Route: route, Options: options}
	if w.Code < http.StatusBadRequest {
		if err := openapi3filter.ValidateRequest(r.Context(), in); err != nil {
			return err
		}
	}
	return openapi3filter.ValidateResponse(r.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: in, Status: w.Code, Header: w.Header(), Body: io.NopCloser(bytes.NewReader(w.Body.Bytes())), Options: options,
	})
}

type testResponse struct {
	t    testing.TB
	call string
	*httptest.ResponseRecorder
}

func (a testResponse) requireSuccess() testResponse {
	a.t.Helper()
	if a.Code >= http.StatusMultipleChoices {
		a.t.Fatalf("%s: %d %.500s", a.call, a.Code, a.Body)
	}
	return a
}

func (a testResponse) requireStatus(status int) testResponse {
	a.t.Helper()
	if a.Code != status {
		a.t.Fatalf("%s: %d, expected %d: %.500s", a.call, a.Code, status, a.Body)
	}
	return a
}

func (a testResponse) assertHeader(name, value string) testResponse {
	a.t.Helper()
	if actual := a.Header().Get(name); actual != value {
		a.t.Errorf("%s: %s is %q, expected %q", a.call, name, actual, value)
	}
	return a
}

// assertBodyContains checks that the response is a success whose body contains each of pieces.
func (a testResponse) assertBodyContains(pieces ...string) testResponse {
	a.t.Helper()
	for _, piece := range pieces {
		if !strings.Contains(a.requireSuccess().Body.String(), piece) {
			a.t.Errorf("%s: no %s in %.1500s", a.call, piece, a.Body)
		}
	}
	return a
}

func (a testResponse) assertNumbers(numbers ...string) testResponse {
	a.t.Helper()
	assertEqual(a.t, decodeResponse[wire.Reservation](a).Numbers, numbers)
	return a
}

// requireProblem checks the code, and that the detail has the given words.
func (a testResponse) requireProblem(code wire.Code, words ...string) wire.Problem {
	a.t.Helper()
	var p wire.Problem
	if err := json.Unmarshal(a.Body.Bytes(), &p); err != nil || p.Code != code || a.Code != code.Status() {
		a.t.Fatalf("%s: %d %.500s, expected %s", a.call, a.Code, a.Body, code)
	}
	for _, word := range words {
		if !strings.Contains(p.Detail, word) {
			a.t.Errorf("%s: %q does not say %q", a.call, p.Detail, word)
		}
	}
	a.assertHeader(wire.HeaderRequestID, cmp.Or(p.RequestID, "some id"))
	return p
}

func decodeResponse[T any](a testResponse) (value T) {
	a.t.Helper()
	requireNoError(a.t, json.Unmarshal(a.requireSuccess().Body.Bytes(), &value))
	return value
}

// listAllPages reads every page of a list, size items at a time. path must have a query.
func listAllPages[T any](c testClient, path string, size int) (items []T) {
	c.t.Helper()
	for token := ""; ; {
		page := decodeResponse[wire.Page[T]](c.get(fmt.Sprintf("%s&page_size=%d%s", path, size, token)))
		items = append(items, page.Items...)
		token = "&page_token=" + page.NextPageToken
		if len(page.Items) > size || len(items) > 10_000 {
			c.t.Fatalf("%s gave a page of %d, and %d in all", path, len(page.Items), len(items))
		}
		if page.NextPageToken == "" {
			return items
		}
	}
}

func assertEqual[T any](t testing.TB, actual, expected T) {
	t.Helper()
	actualText, _ := json.Marshal(actual, encodeOptions)
	if expectedText, _ := json.Marshal(expected, encodeOptions); !bytes.Equal(actualText, expectedText) {
		t.Errorf("got %.1000s, expected %.1000s", actualText, expectedText)
	}
}

func convertSlice[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for index, item := range items {
		converted[index] = convert(item)
	}
	return converted
}
