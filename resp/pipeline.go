package resp

import (
	"context"
	"errors"
	"strings"
	"time"

	"example.com/numero/api"
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/service"
)

const (
	// maxPipelineSteps bounds the replies that wait for one execution.
	maxPipelineSteps = 4 * api.MaxItems
	// maxIdleSteps bounds the memory that a connection keeps between pipelines.
	maxIdleSteps = 16
)

// step is one command that waits for its turn to reply. It has an error, a fixed
// reply, or a request for the service with a function that writes the result.
type step struct {
	// name labels the metrics. It is empty for a reply that is only part of a command's.
	name        string
	err         error
	reply       []byte
	request     service.PipelineCommand
	writeResult func(w *replyWriter, result *service.PipelineResult)
}

// pipeline is the steps that share one call of the service, and so one log entry.
type pipeline struct {
	steps []step
	size  pipelineSize
	// requests and results are buffers of executePipeline.
	requests []service.PipelineCommand
	results  []service.PipelineResult
}

// pipelineSize is what the service limits in a pipeline.
type pipelineSize struct{ commandCount, numberCount int }

func (size pipelineSize) addStep(added *step) pipelineSize {
	if added.writeResult != nil {
		size.commandCount++
		size.numberCount += added.request.CountNumbers()
	}
	return size
}

func (size pipelineSize) isWithinLimits() bool {
	return size.commandCount <= api.MaxItems && size.numberCount <= api.MaxTotalCount
}

// addSteps adds steps that must share a pipeline. It first executes the present
// one if they do not fit in it.
func (c *connection) addSteps(steps ...step) {
	p := &c.pipeline
	size := p.size
	for index := range steps {
		size = size.addStep(&steps[index])
	}
	if len(p.steps) > 0 && (!size.isWithinLimits() || len(p.steps) >= maxPipelineSteps) {
		c.executePipeline()
		c.addSteps(steps...)
		return
	}
	p.steps, p.size = append(p.steps, steps...), size
}

// repeatLastStep adds a copy of the last step without parsing it again. It returns
// false if the service cannot repeat that command, or if the pipeline is full.
func (p *pipeline) repeatLastStep(principal service.Principal) bool {
	last := &p.steps[len(p.steps)-1]
	size := p.size.addStep(last)
	if last.writeResult == nil || !last.request.IsRepeatable(principal) || !size.isWithinLimits() {
		return false
	}
	last.request.ExtraCopies++
	p.size = size
	return true
}

// executePipeline executes the waiting steps, and writes their replies in order.
func (c *connection) executePipeline() {
	p := &c.pipeline
	if c.writer.err != nil { // nobody would receive the numbers
		*p = pipeline{}
		return
	}
	for index := range p.steps {
		if p.steps[index].writeResult != nil {
			p.requests = append(p.requests, p.steps[index].request)
		}
	}
	if len(p.requests) > 0 {
		startTime := time.Now()
		p.results, _ = c.operations.Pipelines.Execute(context.Background(), c.principal, p.requests, p.results) // the results have the error too
		c.server.metrics.pipelineSeconds.Observe(time.Since(startTime).Seconds())
	}
	c.writer.lease.SetNumberCount(int64(p.size.numberCount))
	results := p.results
	for index := range p.steps {
		results = c.writeStep(&p.steps[index], results)
	}
	c.writer.lease.Close()
	*p = pipeline{steps: resetSlice(p.steps), requests: resetSlice(p.requests), results: resetSlice(p.results)}
}

func resetSlice[T any](items []T) []T {
	if cap(items) > maxIdleSteps {
		return nil
	}
	clear(items)
	return items[:0]
}

// writeStep writes a step's replies, and returns the results of the later steps.
func (c *connection) writeStep(current *step, results []service.PipelineResult) []service.PipelineResult {
	switch {
	case current.err != nil:
		c.writeError(current.name, current.err, 1)
	case current.writeResult == nil:
		c.writer.buffer = append(c.writer.buffer, current.reply...)
		if current.name != "" {
			c.server.metrics.countCommands(current.name, successCode, 1)
		}
	default:
		for remaining := current.request.ExtraCopies + 1; remaining > 0; results = results[1:] {
			result := &results[0]
			remaining -= result.CopyCount
			if result.Err != nil {
				c.writeError(current.name, result.Err, result.CopyCount)
				continue
			}
			c.server.metrics.countCommands(current.name, successCode, result.CopyCount)
			for range result.CopyCount {
				current.writeResult(&c.writer, result)
				result.SelectNextCopy()
			}
		}
	}
	c.writer.flushIfFull()
	return results
}

// prefixedError is an error whose reply starts with a word that Redis clients know.
type prefixedError struct {
	prefix string
	error
}

func (e prefixedError) Unwrap() error { return e.error }

var errNoAuth = prefixedError{"NOAUTH", service.NewError(errorcode.Unauthenticated, "", catalog.RedisAuthRequired())}

// writeError writes the reply of count commands that failed alike.
func (c *connection) writeError(name string, err error, count int) {
	converted := service.ConvertError(err)
	if converted.Code == errorcode.Internal {
		c.server.options.Logger.Error("a Redis command failed", "command", name, "error", err)
	}
	c.server.metrics.countCommands(name, string(converted.Code), count)
	prefix := strings.ToUpper(string(converted.Code))
	if prefixed, ok := errors.AsType[prefixedError](err); ok {
		prefix = prefixed.prefix
	}
	text := prefix + " " + converted.Message.String()
	for range count {
		c.writer.writeError(text)
	}
}
