package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"example.com/numero/httpapi/wire"
)

// delayedNode is a transport to a node that responds to a reserve after delay.
type delayedNode struct {
	delay, requestTimeout time.Duration
	// isFrozen makes it respond to nothing.
	isFrozen bool
}

func (n *delayedNode) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	var ready <-chan time.Time
	switch {
	case n.isFrozen:
	case r.URL.Path == "/livez":
		recorder.Header().Set(wire.HeaderRequestTimeout, strconv.FormatInt(n.requestTimeout.Milliseconds(), 10))
		ready = time.After(0)
	default:
		fmt.Fprint(recorder, `{"numbers":["A-1"]}`)
		ready = time.After(n.delay)
	}
	select {
	case <-ready:
		return recorder.Result(), nil
	case <-r.Context().Done():
		return nil, r.Context().Err()
	}
}

func TestTimeoutFollowsTheNodesRequestTimeout(t *testing.T) {
	oneURL, twoURLs := []string{"http://a"}, []string{"http://a", "http://b"}
	for name, test := range map[string]struct {
		node     *delayedNode
		urls     []string
		retryFor time.Duration
		// expectedElapsed is on the fake clock.
		expectedElapsed time.Duration
		expectedErr     error
	}{
		"a raised timeout":               {&delayedNode{delay: 45 * time.Second, requestTimeout: 50 * time.Second}, oneURL, 0, 45 * time.Second, nil},
		"a raised timeout, after hedges": {&delayedNode{delay: 45 * time.Second, requestTimeout: 50 * time.Second}, twoURLs, 10 * time.Second, (1 + 2 + 4 + 45) * time.Second, nil},
		"the default timeout":            {&delayedNode{delay: time.Hour, requestTimeout: 4 * time.Second}, oneURL, -1, 6 * time.Second, ErrOutcomeUnknown},
		"a frozen node":                  {&delayedNode{isFrozen: true}, oneURL, -1, 6 * time.Second, ErrOutcomeUnknown},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c, err := New(Config{URLs: test.urls, RetryFor: test.retryFor, HTTPClient: &http.Client{Transport: test.node}})
				if err != nil {
					t.Fatal(err)
				}
				start := time.Now()
				_, err = c.Reserve(context.Background(), "s")
				if elapsed := time.Since(start); !errors.Is(err, test.expectedErr) || elapsed != test.expectedElapsed {
					t.Errorf("got %v after %v, expected %v after %v", err, elapsed, test.expectedErr, test.expectedElapsed)
				}
			})
		})
	}
}
