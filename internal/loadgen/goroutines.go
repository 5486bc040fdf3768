package loadgen

import (
	"context"
	"sync"
	"time"
)

// errorBackoff keeps a caller from spinning on a node that is down.
const errorBackoff = 10 * time.Millisecond

// SendFunc sends one request for the caller with callerIndex, and adds the
// numbers that it receives to response. serial counts the run's requests from 1.
type SendFunc func(ctx context.Context, callerIndex int, serial int64, response *Response) error

// NewGoroutineDriver calls send in a loop on each of callerCount goroutines.
func NewGoroutineDriver(callerCount int, send SendFunc) Driver {
	return func(ctx context.Context, recorder *Recorder) error {
		var callers sync.WaitGroup
		recorder.start()
		for callerIndex := range callerCount {
			callers.Go(func() { runCaller(ctx, recorder, callerIndex, send) })
		}
		callers.Wait()
		return nil
	}
}

func runCaller(ctx context.Context, recorder *Recorder, callerIndex int, send SendFunc) {
	// A client locks the context that it waits on, so callers do not share one.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var response Response
	for ctx.Err() == nil {
		serial, ok := recorder.nextSerial()
		if !ok {
			return
		}
		response.reset()
		sent := time.Now()
		err := send(ctx, callerIndex, serial, &response)
		if err != nil && ctx.Err() != nil {
			return
		}
		recorder.record(sent, time.Now(), &response, err)
		if err != nil {
			time.Sleep(errorBackoff)
		}
	}
}

// RepeatReserve returns a SendFunc that calls reserve count times, and counts that as one request.
func RepeatReserve(count int, reserve func(context.Context) (number string, err error)) SendFunc {
	return func(ctx context.Context, _ int, _ int64, response *Response) error {
		for range count {
			number, err := reserve(ctx)
			if err != nil {
				return err
			}
			response.AddNumber(number)
		}
		return nil
	}
}
