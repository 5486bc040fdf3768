package cluster

import (
	"context"
	"io"
	"log"
	"log/slog"
	"maps"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
)

// newLibraryLogger logs at the debug level, because Raft and memberlist report routine
// events, such as each retry to a node that is restarting, as errors.
func newLibraryLogger(logger *slog.Logger, library string) *log.Logger {
	return slog.NewLogLogger(logger.With("library", library).Handler(), slog.LevelDebug)
}

func newRaftLogger(logger *slog.Logger) hclog.Logger {
	if !logger.Enabled(context.Background(), slog.LevelDebug) {
		return hclog.New(&hclog.LoggerOptions{Level: hclog.Off, Output: io.Discard})
	}
	return hclog.New(&hclog.LoggerOptions{Level: hclog.Debug, Output: newLibraryLogger(logger, "raft").Writer(), DisableTime: true})
}

// newThrottledWarner returns a function that logs each distinct message at most once a minute.
func newThrottledWarner(logger *slog.Logger) func(message string) {
	var mutex sync.Mutex
	loggedAt := map[string]time.Time{}
	return func(message string) {
		mutex.Lock()
		defer mutex.Unlock()
		maps.DeleteFunc(loggedAt, func(_ string, at time.Time) bool { return time.Since(at) > time.Minute })
		if _, isRecent := loggedAt[message]; !isRecent {
			loggedAt[message] = time.Now()
			logger.Warn(message)
		}
	}
}
