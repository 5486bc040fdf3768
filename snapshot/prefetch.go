package snapshot

import (
	"context"
	"io"
)

// prefetchCount is how many segments a replay opens ahead. An hour has thousands,
// and on S3 the first byte of each takes longer than the rest.
const prefetchCount = 16

type openResult struct {
	object io.ReadCloser
	err    error
}

// prefetcher opens objects before they are needed. It reads none, so it holds no content. It is for one goroutine.
type prefetcher struct {
	ctx     context.Context
	cancel  context.CancelFunc
	storage Storage
	pending map[string]chan openResult
}

func newPrefetcher(ctx context.Context, storage Storage) *prefetcher {
	ctx, cancel := context.WithCancel(ctx)
	return &prefetcher{ctx: ctx, cancel: cancel, storage: storage, pending: map[string]chan openResult{}}
}

// prefetch starts to open an object, unless that is under way.
func (p *prefetcher) prefetch(name string) {
	if p.pending[name] != nil {
		return
	}
	result := make(chan openResult, 1)
	p.pending[name] = result
	go func() {
		object, err := p.storage.Open(p.ctx, name)
		result <- openResult{object, err}
	}()
}

// open is Storage.Open. The object must be closed before the prefetcher is.
func (p *prefetcher) open(name string) (io.ReadCloser, error) {
	p.prefetch(name)
	result := <-p.pending[name]
	delete(p.pending, name)
	return result.object, result.err
}

// close releases the objects that were prefetched and never opened.
func (p *prefetcher) close() {
	p.cancel()
	for _, pending := range p.pending {
		if result := <-pending; result.err == nil {
			result.object.Close()
		}
	}
}
