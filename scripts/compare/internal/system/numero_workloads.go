//go:build linux

package system

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"

	"golang.org/x/sync/errgroup"

	"example.com/numero/api"
	"example.com/numero/client"
	"example.com/numero/internal/loadgen"
	"example.com/numero/internal/testcluster"
)

// The counters of the workloads "scopes" and "sequences".
const (
	ScopeCount    = 100_000
	SequenceCount = 10_000
)

// PlainSequence is the key of every HTTP workload with one counter.
const PlainSequence = "orders"

const (
	setupCallerCount = 256
	// prefetchRunLength is how many prefetched numbers count as one request, so that the clock is read rarely.
	prefetchRunLength = 1000
)

// NewDriver implements System.
func (n *Numero) NewDriver(ctx context.Context, workload string, callerCount int) (loadgen.Driver, error) {
	if err := n.defineSequence(ctx, PlainSequence, api.Definition{}); err != nil {
		return nil, err
	}
	reserve := func(node *testcluster.Node, count int, fill func(*loadgen.HTTPRequest)) (loadgen.Driver, error) {
		return n.newReserveDriver(node, callerCount, count, func(serial int64, r *loadgen.HTTPRequest) {
			fillPlainSequence(serial, r)
			fill(r)
		}), nil
	}
	leader := n.getLeader()
	switch workload {
	case "plain", "sustained":
		return reserve(leader, 1, func(*loadgen.HTTPRequest) {})
	case "follower":
		return reserve(n.Nodes[n.cluster.GetNodeIndex(1)], 1, func(*loadgen.HTTPRequest) {})
	case "keys":
		return reserve(leader, 1, func(r *loadgen.HTTPRequest) { r.IdempotencyKey = appendRandomID(r.IdempotencyKey) })
	case "references":
		return reserve(leader, 1, func(r *loadgen.HTTPRequest) {
			r.Body = append(appendRandomID(append(r.Body, `{"reference":"`...)), `"}`...)
		})
	case "batch":
		body := `{"count":` + strconv.Itoa(BatchSize) + "}"
		return reserve(leader, BatchSize, func(r *loadgen.HTTPRequest) { r.Body = append(r.Body, body...) })
	case "resp":
		return n.newRESPDriver(ctx, callerCount, 1)
	case "pipeline":
		return n.newRESPDriver(ctx, callerCount, PipelineDepth)
	case "get":
		return n.newReadDriver(callerCount, http.MethodGet, ""), nil
	case "preview":
		return n.newReadDriver(callerCount, http.MethodPost, "/preview"), nil
	case "explain":
		number, err := n.Admin.Reserve(ctx, PlainSequence)
		return n.newReadDriver(callerCount, http.MethodGet, "/explain?number="+url.QueryEscape(number)), err
	case "scopes":
		return n.NewScopesDriver(ctx, ScopeCount, callerCount)
	case "sequences":
		return n.newSequencesDriver(ctx, callerCount)
	case "client", "prefetch":
		return n.newClientDriver(callerCount, workload == "prefetch"), nil
	default:
		return nil, newUnknownWorkloadError(workload)
	}
}

func fillPlainSequence(_ int64, r *loadgen.HTTPRequest) {
	r.Sequence = append(r.Sequence, PlainSequence...)
}

func (n *Numero) newReserveDriver(node *testcluster.Node, callerCount, count int, fill func(int64, *loadgen.HTTPRequest)) loadgen.Driver {
	protocol := &loadgen.HTTP{Host: node.HTTP, Token: n.reserveToken, Method: http.MethodPost, PathSuffix: "/reserve", Count: count, Fill: fill}
	return loadgen.NewEpollDriver(node.HTTP, callerCount, protocol, nil)
}

func (n *Numero) newReadDriver(callerCount int, method, pathSuffix string) loadgen.Driver {
	address := n.getLeader().HTTP
	protocol := &loadgen.HTTP{Host: address, Token: n.AdminToken, Method: method, PathSuffix: pathSuffix, Fill: fillPlainSequence}
	return loadgen.NewEpollDriver(address, callerCount, protocol, nil)
}

// newRESPDriver sends the bytes that Redis gets, without the wait: every reply already follows a majority's sync.
func (n *Numero) newRESPDriver(ctx context.Context, callerCount, depth int) (loadgen.Driver, error) {
	_, err := n.Admin.PutSequence(ctx, counterKey, api.Definition{Format: "{seq}"})
	protocol := loadgen.NewRESPIncr(counterKey, depth, loadgen.NoWait)
	return loadgen.NewEpollDriver(n.getLeader().RESP, callerCount, protocol, loadgen.NewRESPAuth(n.reserveToken)), err
}

// WithOrderFormat gives definition the format of the HTTP workloads. It prints a
// date but never resets, so that a run across midnight repeats no value.
func WithOrderFormat(definition api.Definition) api.Definition {
	definition.Format, definition.Reset = "ORD-{yyyyMMdd}-{seq:6}", "never"
	return definition
}

func (n *Numero) defineSequence(ctx context.Context, key string, definition api.Definition) error {
	_, err := n.Admin.PutSequence(ctx, key, WithOrderFormat(definition))
	return err
}

// appendRandomID appends 128 random bits. Like a UUID, they are the worst case for an index.
func appendRandomID(buffer []byte) []byte {
	var id [16]byte
	binary.LittleEndian.PutUint64(id[:], rand.Uint64())
	binary.LittleEndian.PutUint64(id[8:], rand.Uint64())
	return hex.AppendEncode(buffer, id[:])
}

// NewScopesDriver spreads the requests over scopeCount scopes of one sequence.
func (n *Numero) NewScopesDriver(ctx context.Context, scopeCount, callerCount int) (loadgen.Driver, error) {
	key := "scoped-" + strconv.Itoa(scopeCount)
	define := func() error { return n.defineSequence(ctx, key, api.Definition{Scoped: true}) }
	return n.newSpreadDriver(ctx, key, scopeCount, callerCount, define, func(r *loadgen.HTTPRequest) {
		r.Sequence = append(r.Sequence, key...)
		r.Body = append(strconv.AppendInt(append(r.Body, `{"scope":"company-`...), int64(r.Counter), 10), `"}`...)
	})
}

func (n *Numero) newSequencesDriver(ctx context.Context, callerCount int) (loadgen.Driver, error) {
	const keyPrefix = "series-"
	define := func() error {
		var puts errgroup.Group
		puts.SetLimit(32)
		for i := range SequenceCount {
			puts.Go(func() error { return n.defineSequence(ctx, keyPrefix+strconv.Itoa(i), api.Definition{}) })
		}
		return puts.Wait()
	}
	return n.newSpreadDriver(ctx, keyPrefix, SequenceCount, callerCount, define, func(r *loadgen.HTTPRequest) {
		r.Sequence = strconv.AppendInt(append(r.Sequence, keyPrefix...), int64(r.Counter), 10)
	})
}

// newSpreadDriver reserves from uniformly random counters. At its first use for
// name, it calls define and reserves from each counter, since a short run would not reach them all.
func (n *Numero) newSpreadDriver(ctx context.Context, name string, counterCount, callerCount int, define func() error, fill func(*loadgen.HTTPRequest)) (loadgen.Driver, error) {
	newDriver := func(callerCount int, pickCounter func(serial int64) int) loadgen.Driver {
		return n.newReserveDriver(n.getLeader(), callerCount, 1, func(serial int64, r *loadgen.HTTPRequest) {
			r.Counter = pickCounter(serial)
			fill(r)
		})
	}
	if !n.preparedSpreads[name] {
		if err := define(); err != nil {
			return nil, err
		}
		inRotation := newDriver(setupCallerCount, func(serial int64) int { return int(serial) % counterCount })
		if _, err := loadgen.Run(ctx, inRotation, loadgen.Plan{MinRequests: int64(counterCount)}); err != nil {
			return nil, err
		}
		n.preparedSpreads[name] = true
	}
	return newDriver(callerCount, func(int64) int { return rand.N(counterCount) }), nil
}

func (n *Numero) newClientDriver(callerCount int, prefetch bool) loadgen.Driver {
	return func(ctx context.Context, recorder *loadgen.Recorder) error {
		c, err := client.New(client.Config{URLs: []string{n.getLeader().URL()}, Token: n.reserveToken, RetryFor: -1})
		if err != nil {
			return err
		}
		defer c.Close()
		send := loadgen.RepeatReserve(1, func(ctx context.Context) (string, error) { return c.Reserve(ctx, PlainSequence) })
		if prefetch {
			prefetcher, err := c.Prefetch(PlainSequence, client.MaxPrefetch)
			if err != nil {
				return err
			}
			defer prefetcher.Close()
			send = loadgen.RepeatReserve(prefetchRunLength, prefetcher.Next)
		}
		return loadgen.NewGoroutineDriver(callerCount, send)(ctx, recorder)
	}
}
