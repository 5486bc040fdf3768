package server

import (
	"context"
	"log/slog"
	"time"

	"example.com/numero/fsm"
)

// minTokenSyncInterval bounds the flushes that token changes cause.
const minTokenSyncInterval = time.Second

// syncTokenChanges makes the state durable after each token change, until ctx
// ends. After a crash the state otherwise regains its last entries only once a
// leader exists, and until then the node could not authenticate a newer token,
// such as that of the monitoring system.
func syncTokenChanges(ctx context.Context, state *fsm.Machine, logger *slog.Logger) {
	for {
		select {
		case <-state.GetTokenChanges():
		case <-ctx.Done():
			return
		}
		if _, err := state.Sync(); err != nil {
			logger.Warn("cannot sync the state after a token change", "error", err)
		}
		select {
		case <-time.After(minTokenSyncInterval):
		case <-ctx.Done():
			return
		}
	}
}
