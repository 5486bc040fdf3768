//go:build linux

package scenario

import (
	"crypto/rand"
	"fmt"
	"time"

	"example.com/numero/api"
	"example.com/numero/scripts/chaos/internal/history"
)

// The keys of the workload's sequences.
const (
	plainSequence  = "plain"
	dailySequence  = "daily"
	scopedSequence = "scoped"
	randomSequence = "random"
	editedSequence = "edited"
	// anonymousSequence takes the reserves that name no actor.
	anonymousSequence = "anonymous"
)

// The daily sequence's zone has no daylight saving time, and is not a whole number of hours from UTC.
const (
	zoneName   = "Asia/Kolkata"
	zoneOffset = 5*time.Hour + 30*time.Minute
)

var definitions = map[string]api.Definition{
	plainSequence:     {Format: "P-{seq:6}", Retention: "300d"},
	dailySequence:     {Format: "D-{yyyyMMdd}-{seq:4}", Timezone: zoneName},
	scopedSequence:    {Format: "S-{seq:5}", Scoped: true},
	randomSequence:    {Format: "R-{random:14}"},
	editedSequence:    {Format: "EA-{seq:6}"},
	anonymousSequence: {Format: "{seq}"},
}

// sendRandomRequests sends one request, or a few that belong together.
func (c *caller) sendRandomRequests() {
	switch percentile := c.random.IntN(100); {
	case percentile < 8:
		c.sendPipeline()
	case percentile < 11:
		c.sendOnce(c.pickUsualNode(), c.newRESPReserve(c.newPart(pickRandom(c.random, []string{plainSequence, scopedSequence}), 1+c.random.IntN(3))))
	case percentile < 16:
		c.sendOnce(c.pickUsualNode(), newAnonymousReserve())
	case percentile < 30:
		c.sendOnce(c.pickUsualNode(), newReserve(c.pickPart(1), "", ""))
	case percentile < 42:
		c.sendOnce(c.pickUsualNode(), newReserve(c.pickPart(c.pickBatchSize()), "", ""))
	case percentile < 54:
		c.sendWithRetries(newReserve(c.pickPart(1+c.random.IntN(3)), c.generateKey(), ""))
	case percentile < 62:
		c.sendWithRetries(newReserve(c.pickPart(1+c.random.IntN(3)), "", rand.Text()))
	case percentile < 66:
		c.sendWithRetries(newMultiReserve(c.generateKey(), c.newPart(plainSequence, 2), c.newPart(dailySequence, 1), c.newPart(scopedSequence, 3)))
	case percentile < 72:
		c.replayRequest()
	case percentile < 79:
		c.holdAndConfirm()
	case percentile < 81:
		c.reserveAndVoid()
	case percentile < 83:
		c.advanceCounter()
	case percentile < 85:
		c.editSequence()
	case percentile < 88:
		c.sendOnce(c.pickUsualNode(), newDefinitionRead())
	default:
		c.sendOnce(c.pickUsualNode(), newCounterRead(c.pickPart(0)))
	}
}

// generateKey returns a random or a numbered idempotency key. Nodes store the two kinds differently.
func (c *caller) generateKey() string {
	if c.isOneIn(2) {
		return rand.Text()
	}
	if c.keyStem == "" {
		c.keyStem = rand.Text()
	}
	c.keyCount++
	return fmt.Sprint(c.keyStem, ".", c.keyCount)
}

func (c *caller) pickBatchSize() int {
	if c.isOneIn(8) {
		return 1 + c.random.IntN(api.MaxCount)
	}
	return 2 + c.random.IntN(100)
}

func (c *caller) pickPart(count int) history.Part {
	return c.newPart(pickRandom(c.random, []string{plainSequence, dailySequence, scopedSequence, randomSequence, editedSequence}), count)
}

func (c *caller) newPart(sequence string, count int) history.Part {
	part := history.Part{Sequence: sequence, Count: count}
	if sequence == scopedSequence {
		// The set of scopes grows, so that some are first used after a backup.
		part.Scope = fmt.Sprint("s", c.random.IntN(3+int(c.getElapsed()/time.Second)))
	}
	return part
}

func (c *caller) replayRequest() {
	c.mu.Lock()
	if len(c.replayable) == 0 {
		c.mu.Unlock()
		return
	}
	earlier := pickRandom(c.random, c.replayable)
	c.mu.Unlock()
	c.sendOnce(c.pickAnyNode(), earlier.request)
}

func (c *caller) holdAndConfirm() {
	holder := rand.Text()
	op := c.sendOnce(c.pickUsualNode(), newHold(c.newPart(pickRandom(c.random, []string{plainSequence, scopedSequence}), 1), holder))
	if op.Outcome == history.Succeeded && !c.isOneIn(4) {
		c.sendWithRetries(newConfirm(op.Parts[0], holder))
	}
}

func (c *caller) reserveAndVoid() {
	op := c.sendOnce(c.pickUsualNode(), newReserve(c.newPart(plainSequence, 1), "", ""))
	if op.Outcome == history.Succeeded {
		c.sendOnce(c.pickAnyNode(), newVoid(op.Parts[0]))
	}
}

func (c *caller) advanceCounter() {
	part := c.newPart(pickRandom(c.random, []string{plainSequence, scopedSequence}), 0)
	c.mu.Lock()
	part.Last = max(1, c.highestValues[part.Counter]+c.random.Int64N(60)-10)
	c.mu.Unlock()
	c.sendOnce(c.pickUsualNode(), newAdvance(part))
}

func (c *caller) editSequence() {
	if c.isOneIn(8) {
		c.sendOnce(c.pickUsualNode(), newDelete())
	}
	c.sendOnce(c.pickUsualNode(), newEdit(fmt.Sprintf("E%c-{seq:%d}", 'A'+c.random.IntN(4), 6+c.random.IntN(2))))
}
