//go:build linux

// Package flood loads nodes with many callers at once, well-behaved and not,
// and keeps count of the responses.
package flood

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"example.com/numero/api"
	"example.com/numero/scripts/chaos/internal/faultcluster"
)

// Sequence is the key that the callers reserve from.
const Sequence = "orders"

// Definition prints long numbers, which make the largest responses.
var Definition = api.Definition{Format: "ORDER-WAREHOUSE-NORTH-RECEIVING-DOCK-{seq:12}"}

// CallerGroup is some callers who all do the same, each on a connection of its own.
type CallerGroup struct {
	Connections int
	// Items reserves of Count numbers go in each call. Padding brings its body to that many bytes.
	Items, Count, Padding int
	// A caller with SendsSlowly sends all but the end of its body, and then a byte a second.
	SendsSlowly bool
	// A caller with NeverReads never reads its response.
	NeverReads bool
}

// Stats is what a CallerGroup received.
type Stats struct {
	mu sync.Mutex
	// Served and Rejected hold how long each 200 and each 429 elapsed.
	Served, Rejected []time.Duration
	// NoResponse calls lost their connection, or outlasted the flood.
	NoResponse int
	// Unexpected holds the responses that are neither a 200 nor a 429 with Retry-After.
	Unexpected []string
	// Runs are the first and last values of each reserve that was served.
	Runs [][2]int64
	// MaybeReserved is how many numbers the unanswered calls asked for.
	MaybeReserved int64
}

// Run keeps the group calling a node for some time, and then waits for the responses on their way.
func (c CallerGroup) Run(ctx context.Context, address, token string, length time.Duration) *Stats {
	const grace = 20 * time.Second
	items := api.ItemsRequest{Items: slices.Repeat([]api.Item{{Sequence: Sequence, Count: &c.Count}}, c.Items)}
	body, _ := json.Marshal(items) // these types always encode
	body = append(bytes.Repeat([]byte(" "), max(0, c.Padding-len(body))), body...)
	request := fmt.Appendf(nil, "POST /v1/reserve HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s", address, token, len(body), body)

	ctx, cancel := context.WithTimeout(ctx, length)
	defer cancel()
	end, _ := ctx.Deadline()
	if !c.SendsSlowly && !c.NeverReads {
		end = end.Add(grace)
	}
	stats := new(Stats)
	var callers sync.WaitGroup
	for range c.Connections {
		callers.Go(func() {
			for ctx.Err() == nil {
				if conn, err := new(net.Dialer).DialContext(ctx, "tcp", address); err == nil && conn.SetDeadline(end) == nil {
					c.sendRequests(ctx, conn, request, stats)
					conn.Close()
				}
				sleep(ctx, time.Second)
			}
		})
	}
	callers.Wait()
	return stats
}

// sendRequests makes calls on one connection until it or the flood ends.
func (c CallerGroup) sendRequests(ctx context.Context, conn net.Conn, request []byte, stats *Stats) {
	reader := bufio.NewReaderSize(conn, 1024)
	for ctx.Err() == nil {
		start := time.Now()
		// A refusal may come while the body is still going out.
		sent := make(chan struct{})
		go func() {
			defer close(sent)
			c.send(ctx, conn, request)
		}()
		if c.NeverReads {
			<-ctx.Done()
		}
		response, err := http.ReadResponse(reader, nil)
		var runs [][2]int64
		elapsed := time.Since(start)
		if err == nil {
			runs, err = c.read(response)
			response.Body.Close()
		}
		pause := stats.recordResponse(c, response, runs, elapsed, err)
		if err != nil || response.Close {
			return
		}
		<-sent
		sleep(ctx, pause)
	}
}

func (c CallerGroup) send(ctx context.Context, conn net.Conn, request []byte) {
	const slowByteCount = 120
	at := len(request)
	if c.SendsSlowly {
		at -= slowByteCount
	}
	_, err := conn.Write(request[:at])
	for ; at < len(request) && err == nil && ctx.Err() == nil; at++ {
		sleep(ctx, time.Second)
		_, err = conn.Write(request[at : at+1])
	}
}

type unexpectedResponse struct{ error }

func (c CallerGroup) read(response *http.Response) (runs [][2]int64, err error) {
	if response.StatusCode == http.StatusOK {
		return c.readRuns(response.Body)
	}
	body, err := io.ReadAll(response.Body)
	_, unreadable := strconv.Atoi(response.Header.Get("Retry-After"))
	switch {
	case err != nil, response.StatusCode == http.StatusTooManyRequests && unreadable == nil:
		return nil, err
	case response.StatusCode/100 == 4 && c.SendsSlowly: // the node has given up on the body
		return nil, io.ErrUnexpectedEOF
	}
	return nil, unexpectedResponse{fmt.Errorf("%s: %s", response.Status, bytes.TrimSpace(body))}
}

// readRuns skips over each list of numbers. Parsing them would take more of the
// machine than printing them does, and the flood would measure itself.
func (c CallerGroup) readRuns(body io.Reader) (runs [][2]int64, err error) {
	reader := bufio.NewReaderSize(body, min(256*c.Items*c.Count, 64<<10))
	for range c.Items {
		for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
			_, err = reader.ReadSlice(']')
		}
		rest, err := reader.ReadBytes('}')
		if err != nil {
			return nil, err
		}
		var item struct {
			First api.Value `json:"first"`
			Last  api.Value `json:"last"`
		}
		rest[0] = '{'
		if json.Unmarshal(rest, &item) != nil || int(item.Last-item.First+1) != c.Count {
			return nil, unexpectedResponse{fmt.Errorf("a reserve of %d ends in %.200s", c.Count, rest)}
		}
		runs = append(runs, [2]int64{int64(item.First), int64(item.Last)})
	}
	_, err = reader.WriteTo(io.Discard)
	return runs, err
}

// recordResponse returns how long the caller was told to stay away.
func (t *Stats) recordResponse(c CallerGroup, response *http.Response, runs [][2]int64, elapsed time.Duration, err error) time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch wrong, isWrong := errors.AsType[unexpectedResponse](err); {
	case isWrong:
		t.Unexpected = append(t.Unexpected, wrong.Error())
		t.MaybeReserved += int64(c.Items * c.Count)
	case err != nil:
		t.NoResponse++
		t.MaybeReserved += int64(c.Items * c.Count)
	case runs == nil:
		t.Rejected = append(t.Rejected, elapsed)
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		return time.Duration(seconds) * time.Second
	default:
		t.Served, t.Runs = append(t.Served, elapsed), append(t.Runs, runs...)
	}
	return 0
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

// Reconcile checks every group that a cluster has seen against its counters:
// no value went out twice, and none was consumed by a call that was refused.
func Reconcile(ctx context.Context, n *faultcluster.Node, stats []*Stats) error {
	counters, err := n.List[api.Counter](ctx, "/v1/sequences/"+Sequence+"/counters")
	if err != nil {
		return err
	}
	var runs [][2]int64
	var served, maybe, consumed int64
	for _, c := range counters {
		consumed += int64(*c.Last)
	}
	for _, t := range stats {
		runs, maybe = append(runs, t.Runs...), maybe+t.MaybeReserved
	}
	slices.SortFunc(runs, func(a, b [2]int64) int { return cmp.Compare(a[0], b[0]) })
	for i, run := range runs {
		if served += run[1] - run[0] + 1; i > 0 && run[0] <= runs[i-1][1] {
			return fmt.Errorf("the value %d went out twice", run[0])
		}
	}
	if consumed < served || consumed > served+maybe {
		return fmt.Errorf("callers got %d numbers and may have missed %d, but the counter has moved %d", served, maybe, consumed)
	}
	return nil
}

// ComputeQuantile is zero if there are no samples.
func ComputeQuantile(samples []time.Duration, q float64) time.Duration {
	if len(samples) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(samples))[int(q*float64(len(samples)-1))]
}
