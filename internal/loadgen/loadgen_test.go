package loadgen

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const testCallerCount = 4

// drivers has a constructor of each driver that takes a Protocol.
var drivers = map[string]func(address string, newProtocol func() Protocol) Driver{
	"connections": func(address string, newProtocol func() Protocol) Driver {
		var endpoints []Endpoint
		for range testCallerCount {
			dial := func(ctx context.Context) (net.Conn, error) { return new(net.Dialer).DialContext(ctx, "tcp", address) }
			endpoints = append(endpoints, Endpoint{Dial: dial, Protocol: newProtocol()})
		}
		return NewConnectionDriver(endpoints)
	},
}

// runAgainstServer runs plan through the named driver. respond gets the server's count of requests.
func runAgainstServer(t *testing.T, driverName string, count int, plan Plan, respond func(w http.ResponseWriter, requestCount uint64)) (Result, error) {
	var requestCount atomic.Uint64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		actual := fmt.Sprintf("%s %s %s %s %s", r.Method, r.URL, r.Header.Get("Authorization"), r.Header.Get("Idempotency-Key"), body)
		if expected := "POST /v1/sequences/orders/reserve Bearer secret key {}"; actual != expected {
			t.Errorf("got the request %q, expected %q", actual, expected)
		}
		respond(w, requestCount.Add(1))
	}))
	defer server.Close()
	return Run(t.Context(), drivers[driverName](server.Listener.Addr().String(), func() Protocol {
		return &HTTP{Host: "test", Token: "secret", Method: http.MethodPost, PathSuffix: "/reserve", Count: count, Fill: func(_ int64, r *HTTPRequest) {
			r.Sequence, r.IdempotencyKey, r.Body = append(r.Sequence, "orders"...), append(r.IdempotencyKey, "key"...), append(r.Body, "{}"...)
		}}
	}), plan)
}

func writeNumbers(w io.Writer, first uint64, count int) {
	numbers := make([]string, count)
	for i := range numbers {
		numbers[i] = fmt.Sprintf(`"ORD\"-%06d"`, first+uint64(i))
	}
	fmt.Fprintf(w, `{"numbers":[%s],"first":"%d"}`, strings.Join(numbers, ","), first)
}

func TestDriversReadSizedAndChunkedResponses(t *testing.T) {
	for name := range drivers {
		for _, count := range []int{1, 1000} {
			result, err := runAgainstServer(t, name, count, Plan{Duration: time.Hour, MaxRequests: 50}, func(w http.ResponseWriter, n uint64) {
				writeNumbers(w, n*uint64(count), count)
			})
			if err != nil || result.Requests != 50 || result.Checked != 50*int64(count) {
				t.Errorf("%s, count %d: got %+v, %v; expected 50 requests", name, count, result, err)
			}
		}
	}
}

var badResponses = map[string]func(http.ResponseWriter){
	"value 7 of counter 0 was issued twice": func(w http.ResponseWriter) { writeNumbers(w, 7, 1) },
	"429 Too Many Requests":                 func(w http.ResponseWriter) { http.Error(w, "busy", http.StatusTooManyRequests) },
	"requested 1 numbers and received 0":    func(w http.ResponseWriter) { fmt.Fprint(w, "{}") },
	"EOF":                                   func(http.ResponseWriter) { panic(http.ErrAbortHandler) },
}

func failTwentiethRequest(respondBadly func(http.ResponseWriter)) func(http.ResponseWriter, uint64) {
	return func(w http.ResponseWriter, n uint64) {
		if n == 20 {
			respondBadly(w)
		} else {
			writeNumbers(w, n, 1)
		}
	}
}

func TestOneBadResponseEndsTheRun(t *testing.T) {
	for name := range drivers {
		for expected, respondBadly := range badResponses {
			_, err := runAgainstServer(t, name, 1, Plan{Duration: time.Hour}, failTwentiethRequest(respondBadly))
			if err == nil || !strings.Contains(err.Error(), expected) {
				t.Errorf("%s: got %v, expected %q", name, err, expected)
			}
		}
	}
}

func TestContinueOnErrorCountsABadResponse(t *testing.T) {
	for name, respondBadly := range badResponses {
		plan := Plan{Duration: time.Hour, MaxRequests: 50, ContinueOnError: true}
		result, err := runAgainstServer(t, "connections", 1, plan, failTwentiethRequest(respondBadly))
		if err != nil || result.Errors+result.Duplicates != 1 || result.Errors+result.Requests != 50 {
			t.Errorf("%s: got %+v, %v; expected one error or duplicate in 50 requests", name, result, err)
		}
	}
}

func TestDuplicateCheckAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	formats := []string{"%d", "%03d", "A-%d", "%d-X", "9999999999999999999%d"}
	for range 200 {
		distinct := map[string]bool{}
		send := func(_ context.Context, _ int, _ int64, response *Response) error {
			response.Counter = random.IntN(2)
			format, first := formats[random.IntN(len(formats))], random.IntN(110)
			for i := range 1 + random.IntN(20) {
				number := fmt.Sprintf(format, first+i)
				response.AddNumber(number)
				distinct[fmt.Sprint(response.Counter, " ", number)] = true
			}
			return nil
		}
		result, err := Run(t.Context(), NewGoroutineDriver(1, send), Plan{MinRequests: 30, ContinueOnError: true})
		if err != nil || result.Checked != result.Numbers || result.Numbers-result.Duplicates != int64(len(distinct)) {
			t.Fatalf("got %+v, %v; expected %d distinct numbers", result, err, len(distinct))
		}
	}
}

func TestOnlyTheMeasurementCountsForRateAndLatency(t *testing.T) {
	result, err := Run(t.Context(), func(_ context.Context, recorder *Recorder) error {
		recorder.start()
		// Request n takes n ms, and completes n times 10 ms after the warm-up. Request 0 completes within it.
		for n := 0; !recorder.ended.Load(); n++ {
			received := recorder.measureStart.Add(time.Duration(n) * 10 * time.Millisecond)
			if n == 0 {
				received = received.Add(-1)
			}
			response := Response{Counter: n}
			response.AddValue(1)
			response.AddValue(2)
			recorder.record(received.Add(-time.Duration(n)*time.Millisecond), received, &response, nil)
		}
		return nil
	}, Plan{Duration: 2 * time.Second})
	if err != nil || result.Rate != 200 || result.Requests != 201 {
		t.Errorf("got %+v, %v; expected a rate of 200 and 201 requests", result, err)
	}
	for percentile, expected := range map[float64]time.Duration{0: time.Millisecond, 50: 100 * time.Millisecond, 99: 198 * time.Millisecond} {
		if actual := result.GetLatency(percentile); (actual - expected).Abs() > expected/1000 {
			t.Errorf("p%v is %v, expected %v", percentile, actual, expected)
		}
	}
}

func TestRESPIncrRequiresASyncOnAMajority(t *testing.T) {
	protocol := NewRESPIncr("n", 2, WaitThenWaitAOF)
	const valid = ":41\r\n:42\r\n:1\r\n*2\r\n:1\r\n:2\r\n"
	var response Response
	for i := range valid {
		if err := protocol.ParseResponse([]byte(valid[:i]), &response); !errors.Is(err, errIncomplete) {
			t.Errorf("%q: got %v, expected errIncomplete", valid[:i], err)
		}
	}
	if err := protocol.ParseResponse([]byte(valid), &response); err != nil || fmt.Sprint(response.ids) != "[{0 41} {0 42}]" {
		t.Errorf("got %v, %v; expected 41 and 42", response.ids, err)
	}
	for _, invalid := range []string{":41\r\n:42\r\n:1\r\n*2\r\n:1\r\n:0\r\n", ":41\r\n:42\r\n:1\r\n*2\r\n:0\r\n:2\r\n", "-READONLY\r\n"} {
		if err := protocol.ParseResponse([]byte(invalid), new(Response)); err == nil || errors.Is(err, errIncomplete) {
			t.Errorf("%q: got %v, expected an error", invalid, err)
		}
	}
}
