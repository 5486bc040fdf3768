package testcluster

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"example.com/numero/api"
	"example.com/numero/httpapi/wire"
)

// httpClient keeps a connection for every concurrent caller.
var httpClient = &http.Client{Timeout: Timeout, Transport: &http.Transport{MaxIdleConnsPerHost: 1 << 14, DisableCompression: true}}

// Request is one HTTP request to one node. The Go client retries and fails over,
// which would hide the behaviour under test; a Request is sent at most once.
type Request struct {
	Method, Path, IdempotencyKey string
	// Token is the bearer token; "" sends none. If it is nil, Node.Send uses the cluster's.
	Token *string
	// Body, unless nil, is encoded as JSON.
	Body any
	// Response, unless nil, receives the body of a success: the bytes if it is an io.Writer, else the decoded JSON.
	Response any
}

// Send sends request to baseURL. For a status of 300 or above the error is an *api.Problem.
func Send(ctx context.Context, baseURL string, request Request) (http.Header, error) {
	httpRequest, err := request.build(ctx, baseURL)
	if err != nil {
		return nil, err
	}
	response, err := httpClient.Do(httpRequest)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return response.Header, decodeResponse(response, request.Response)
}

func (r Request) build(ctx context.Context, baseURL string) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, r.Method, baseURL+r.Path, nil)
	if err != nil {
		return nil, err
	}
	if r.Body != nil {
		body, err := json.Marshal(r.Body)
		if err != nil {
			return nil, err
		}
		// Without GetBody, net/http cannot resend the request.
		request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	}
	if r.Token != nil && *r.Token != "" {
		request.Header.Set("Authorization", "Bearer "+*r.Token)
	}
	if r.IdempotencyKey != "" {
		request.Header.Set(wire.HeaderIdempotencyKey, r.IdempotencyKey)
	}
	return request, nil
}

func decodeResponse(response *http.Response, target any) error {
	succeeded := response.StatusCode < http.StatusMultipleChoices
	if writer, isWriter := target.(io.Writer); isWriter && succeeded {
		_, err := io.Copy(writer, response.Body)
		return err
	}
	body, err := io.ReadAll(response.Body)
	if err != nil || succeeded && target == nil {
		return err
	}
	if succeeded {
		return json.Unmarshal(body, target)
	}
	problem := new(api.Problem)
	if json.Unmarshal(body, problem) != nil || problem.Code == "" {
		return api.NewProblem(api.CodeInternal, fmt.Sprintf("%s: %s", response.Status, body))
	}
	return problem
}

// Send sends request to the node. For a status of 300 or above the error is an *api.Problem.
func (n *Node) Send(ctx context.Context, request Request) (http.Header, error) {
	if request.Token == nil {
		request.Token = &n.cluster.Token
	}
	return Send(ctx, n.URL(), request)
}

// Get sends a GET request with the cluster's token.
func (n *Node) Get(ctx context.Context, path string, response any) error {
	_, err := n.Send(ctx, Request{Method: http.MethodGet, Path: path, Response: response})
	return err
}

// Post sends a POST request with the cluster's token.
func (n *Node) Post(ctx context.Context, path string, body, response any) error {
	_, err := n.Send(ctx, Request{Method: http.MethodPost, Path: path, Body: body, Response: response})
	return err
}

// List reads every page of the list at path.
func (n *Node) List[T any](ctx context.Context, path string) ([]T, error) {
	separator := "?"
	if strings.Contains(path, "?") {
		separator = "&"
	}
	var items []T
	pageToken := ""
	for {
		var page api.Page[T]
		pagePath := fmt.Sprintf("%s%spage_size=%d&page_token=%s", path, separator, api.MaxPageSize, url.QueryEscape(pageToken))
		if err := n.Get(ctx, pagePath, &page); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		items, pageToken = append(items, page.Items...), page.NextPageToken
		if pageToken == "" {
			return items, nil
		}
	}
}

// GetStatus returns the cluster's status as the node sees it.
func (n *Node) GetStatus(ctx context.Context) (api.Cluster, error) {
	var status api.Cluster
	err := n.Get(ctx, "/v1/cluster", &status)
	return status, err
}

// DefineSequence creates or replaces a sequence, and retries until that succeeds.
func (n *Node) DefineSequence(ctx context.Context, key string, definition api.Definition) error {
	return WaitUntil(ctx, func() error {
		_, err := n.Send(ctx, Request{Method: http.MethodPut, Path: "/v1/sequences/" + key, Body: definition})
		return err
	})
}

// ReadMetric returns the value of a sample of /metrics. The name includes the labels, if any.
func (n *Node) ReadMetric(ctx context.Context, name string) (float64, error) {
	var page strings.Builder
	if err := n.Get(ctx, "/metrics", &page); err != nil {
		return 0, err
	}
	_, sample, _ := strings.Cut(page.String(), "\n"+name+" ")
	var value float64
	if _, err := fmt.Sscan(sample, &value); err != nil {
		return 0, fmt.Errorf("%s exports no metric %s: %w", n.Name, name, err)
	}
	return value, nil
}
