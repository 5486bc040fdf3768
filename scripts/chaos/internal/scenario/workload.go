//go:build linux

package scenario

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/redis/go-redis/v9"

	"example.com/numero/api"
	"example.com/numero/scripts/chaos/internal/faultcluster"
	"example.com/numero/scripts/chaos/internal/history"
)

const (
	callersPerNode = 4
	// maxThinkTime bounds a caller's pause between requests. The pause keeps a
	// round's history to tens of thousands of operations.
	maxThinkTime = 12 * time.Millisecond
	// maxReplayable is how many requests with a key are kept, to be sent again at any later time.
	maxReplayable = 512
	// requestTimeout is longer than a node's own timeout for a request.
	requestTimeout = 6 * time.Second
	maxRetries     = 5
	// archiveTimeout is how long a node waits for the archive before it acknowledges an edit or a void without it.
	archiveTimeout = 2 * time.Second
)

// workload runs the callers and records their operations.
type workload struct {
	cluster      *faultcluster.Cluster
	redisClients []*redis.Client
	startTime    time.Time
	// stop ends the callers, and waits for the requests in flight.
	stop func()

	mu         sync.Mutex
	operations []*history.Operation
	replayable []completedRequest
	// highestValues has the highest value that callers have received from each counter.
	highestValues map[history.Counter]int64
}

// request can be sent any number of times. Each attempt is one history.Operation.
type request struct {
	kind  history.Kind
	key   string
	parts []history.Part
	// send fills in op.Parts from the response.
	send func(ctx context.Context, n *faultcluster.Node, op *history.Operation) error
}

type completedRequest struct {
	request request
	op      *history.Operation
}

func newWorkload(cluster *faultcluster.Cluster) *workload {
	return &workload{cluster: cluster, redisClients: newRedisClients(cluster), startTime: time.Now(), highestValues: map[history.Counter]int64{}, stop: func() {}}
}

func (w *workload) close() {
	for _, client := range w.redisClients {
		client.Close()
	}
}

// newOperator returns a caller for the requests that a disaster's own steps send.
func (w *workload) newOperator(ctx context.Context) *caller {
	const id = callersPerNode * faultcluster.MemberCount
	return &caller{workload: w, id: id, requestCtx: ctx, runCtx: ctx, random: rand.New(rand.NewPCG(0, id))}
}

func (w *workload) getElapsed() time.Duration { return time.Since(w.startTime) }

// start runs the callers until stop is called.
func (w *workload) start(ctx context.Context, seed uint64) {
	runCtx, cancel := context.WithCancel(ctx)
	var callers sync.WaitGroup
	for id := range callersPerNode * faultcluster.MemberCount {
		c := &caller{workload: w, id: id, requestCtx: ctx, runCtx: runCtx, random: rand.New(rand.NewPCG(seed, uint64(id)))}
		callers.Go(c.run)
	}
	w.stop = func() {
		cancel()
		callers.Wait()
	}
}

// isArchived reports whether op is of a kind that is acknowledged only once it is
// in the archive, and returned too early to have been acknowledged without it.
func isArchived(op *history.Operation) bool {
	return op.Outcome == history.Succeeded && (op.Kind == history.Edit || op.Kind == history.Void) && op.Return-op.Call < archiveTimeout
}

// findArchivedTime returns the latest time, not before since, such that the archive
// has every write acknowledged before it. It returns 0 if no operation proves one.
func (w *workload) findArchivedTime(since time.Duration) (archivedTime time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, op := range w.operations {
		if isArchived(op) && op.Call >= since {
			archivedTime = max(archivedTime, op.Call)
		}
	}
	return archivedTime
}

// markUnarchived marks the operations that a restore from the archive may lose. The callers must be stopped.
func (w *workload) markUnarchived(since time.Duration) {
	archivedTime := w.findArchivedTime(since)
	w.markPossiblyLost(func(op *history.Operation) bool { return op.Return >= archivedTime && !isArchived(op) })
}

// markPossiblyLost sets MayBeLost on the operations for which mayBeLost is true. The callers must be stopped.
func (w *workload) markPossiblyLost(mayBeLost func(*history.Operation) bool) {
	for _, op := range w.operations {
		op.MayBeLost = op.MayBeLost || mayBeLost(op)
	}
	w.replayable = slices.DeleteFunc(w.replayable, func(c completedRequest) bool { return c.op.MayBeLost })
}

// caller sends one request at a time, mostly to the same node, so that a
// partitioned or frozen node blocks only its own callers.
type caller struct {
	*workload
	id int
	// runCtx ends when the workload stops. requestCtx does not, so that requests in flight complete.
	requestCtx, runCtx context.Context
	random             *rand.Rand
	// keyStem and keyCount form the caller's numbered idempotency keys.
	keyStem  string
	keyCount int
}

func (c *caller) run() {
	for c.runCtx.Err() == nil {
		c.sendRandomRequests()
		sleep(c.runCtx, time.Duration(c.random.Int64N(int64(maxThinkTime))))
	}
}

// isOneIn returns true with probability 1/n.
func (c *caller) isOneIn(n int) bool { return c.random.IntN(n) == 0 }

func (c *caller) pickUsualNode() *faultcluster.Node {
	if c.isOneIn(50) {
		return c.pickAnyNode()
	}
	return c.cluster.ListMembers()[c.id%faultcluster.MemberCount]
}

func (c *caller) pickAnyNode() *faultcluster.Node {
	return pickRandom(c.random, c.cluster.ListMembers())
}

// pickTimeout is sometimes so short that the caller disconnects during the request.
func (c *caller) pickTimeout() time.Duration {
	if c.isOneIn(20) {
		return time.Duration(c.random.Int64N(int64(20 * time.Millisecond)))
	}
	return requestTimeout
}

// sendOnce sends r to n, and records the operation.
func (c *caller) sendOnce(n *faultcluster.Node, r request) *history.Operation {
	op := c.beginOperation(n, r)
	ctx, cancel := context.WithTimeout(c.requestCtx, c.pickTimeout())
	defer cancel()
	err := r.send(ctx, n, op)
	c.endOperation(r, op, err)
	if err != nil {
		sleep(c.runCtx, maxThinkTime)
	}
	return op
}

func (c *caller) beginOperation(n *faultcluster.Node, r request) *history.Operation {
	c.mu.Lock()
	defer c.mu.Unlock()
	op := &history.Operation{ID: len(c.operations), Caller: c.id, Node: n.Name, Kind: r.kind, Key: r.key, Call: c.getElapsed(), Parts: slices.Clone(r.parts)}
	c.operations = append(c.operations, op)
	return op
}

func (c *caller) endOperation(r request, op *history.Operation, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	op.Return = c.getElapsed()
	if err != nil {
		op.Detail = err.Error()
		op.Outcome, op.Code = classifyError(err)
		return
	}
	op.Outcome = history.Succeeded
	c.recordSuccess(r, op)
}

// classifyError returns what a caller may conclude from err, and the node's error code if it sent one.
func classifyError(err error) (history.Outcome, api.Code) {
	problem, isProblem := errors.AsType[*api.Problem](err)
	switch {
	case isProblem && (problem.Code == api.CodeOutcomeUnknown || problem.Code == api.CodeInternal):
		return history.Unknown, problem.Code
	case isProblem:
		return history.Rejected, problem.Code
	case errors.Is(err, syscall.ECONNREFUSED):
		return history.Rejected, ""
	default:
		return history.Unknown, ""
	}
}

// recordSuccess is called with c.mu held.
func (c *caller) recordSuccess(r request, op *history.Operation) {
	if op.Kind == history.Reserve {
		for _, part := range op.Parts {
			c.highestValues[part.Counter] = max(c.highestValues[part.Counter], part.Last)
		}
	}
	switch {
	case r.key == "" || op.Replayed:
	case len(c.replayable) < maxReplayable:
		c.replayable = append(c.replayable, completedRequest{r, op})
	default:
		c.replayable[op.ID%maxReplayable] = completedRequest{r, op}
	}
}

// sendWithRetries sends a request that has a key, and retries it on any node after a retryable failure.
func (c *caller) sendWithRetries(r request) {
	op := c.sendOnce(c.pickUsualNode(), r)
	for range maxRetries {
		isRetryable := op.Outcome != history.Succeeded && (op.Code == "" || op.Code.Retryable())
		if !isRetryable || c.runCtx.Err() != nil {
			return
		}
		op = c.sendOnce(c.pickAnyNode(), r)
	}
}
