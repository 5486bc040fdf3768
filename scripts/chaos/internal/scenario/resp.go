//go:build linux

package scenario

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"example.com/numero/api"
	"example.com/numero/internal/loadgen"
	"example.com/numero/scripts/chaos/internal/faultcluster"
	"example.com/numero/scripts/chaos/internal/history"
)

const maxPipelineDepth = 8

// newRedisClients returns a client for each of cluster.Nodes. None resends a command.
func newRedisClients(cluster *faultcluster.Cluster) (clients []*redis.Client) {
	logging.Disable()
	for _, n := range cluster.Nodes {
		clients = append(clients, redis.NewClient(&redis.Options{
			Addr: n.RESP, Password: cluster.Token(), MaxRetries: -1, DialerRetries: 1, ReadTimeout: requestTimeout,
			PoolSize: callersPerNode * faultcluster.MemberCount, ContextTimeoutEnabled: true, DisableIdentity: true,
		}))
	}
	return clients
}

// convertRedisError returns an error reply as an *api.Problem, and any other error unchanged.
func convertRedisError(err error) error {
	reply, isReply := errors.AsType[redis.Error](err)
	if !isReply {
		return err
	}
	code, detail, _ := strings.Cut(reply.Error(), " ")
	return api.NewProblem(api.Code(strings.ToLower(code)), detail)
}

// newRESPReserve is NUMERO.RESERVE on a sequence whose numbers end in their values.
func (c *caller) newRESPReserve(part history.Part) request {
	return request{history.Reserve, "", []history.Part{part}, func(ctx context.Context, n *faultcluster.Node, op *history.Operation) error {
		args := []any{"NUMERO.RESERVE", part.Sequence, "COUNT", part.Count, "ACTOR", op.Actor()}
		if part.Scope != "" {
			args = append(args, "SCOPE", part.Scope)
		}
		numbers, err := c.redisClients[n.Index].Do(ctx, args...).StringSlice()
		if len(numbers) > 0 {
			first, _ := loadgen.ParseTrailingDigits(numbers[0])
			last, _ := loadgen.ParseTrailingDigits(numbers[len(numbers)-1])
			op.Parts[0].First, op.Parts[0].Last, op.Parts[0].Numbers = int64(first), int64(last), numbers
		}
		return convertRedisError(err)
	}}
}

// sendPipeline sends INCR, INCRBY and GET on anonymousSequence in one write, or
// in one transaction, and records an operation for each command.
func (c *caller) sendPipeline() {
	n := c.pickUsualNode()
	pipeline := c.redisClients[n.Index].Pipeline()
	if c.isOneIn(4) {
		pipeline = c.redisClients[n.Index].TxPipeline()
	}
	ctx, cancel := context.WithTimeout(c.requestCtx, c.pickTimeout())
	defer cancel()
	ops := make([]*history.Operation, 1+c.random.IntN(maxPipelineDepth))
	replies := make([]*redis.Cmd, len(ops))
	for i := range ops {
		kind, count, args := history.Reserve, 1, []any{"INCR", anonymousSequence}
		switch c.random.IntN(6) {
		case 0:
			kind, count, args = history.ReadCounter, 0, []any{"GET", anonymousSequence}
		case 1:
			count = 2 + c.random.IntN(3)
			args = []any{"INCRBY", anonymousSequence, count}
		}
		ops[i] = c.beginOperation(n, request{kind: kind, parts: []history.Part{c.newPart(anonymousSequence, count)}})
		ops[i].Anonymous = true
		if i > 0 {
			ops[i].PipelinedAfter = &ops[i-1].ID
		}
		replies[i] = pipeline.Do(ctx, args...)
	}
	_, pipelineErr := pipeline.Exec(ctx)
	for i, op := range ops {
		c.endOperation(request{}, op, copyCounterReply(&op.Parts[0], replies[i]))
	}
	if pipelineErr != nil {
		sleep(c.runCtx, maxThinkTime)
	}
}

// copyCounterReply fills in part from the reply to INCR, INCRBY or GET.
func copyCounterReply(part *history.Part, reply *redis.Cmd) error {
	last, err := reply.Int64()
	if err != nil && !errors.Is(err, redis.Nil) {
		return convertRedisError(err)
	}
	part.Last = last
	if part.Count > 0 {
		part.First = last - int64(part.Count) + 1
		for value := part.First; value <= last; value++ {
			part.Numbers = append(part.Numbers, strconv.FormatInt(value, 10))
		}
	}
	return nil
}
