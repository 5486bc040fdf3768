package bench

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"example.com/numero/api"
	"example.com/numero/client"
	"example.com/numero/internal/loadgen"
)

// reserveRequest is the variable part of one request. Its texts need no escaping in JSON or in a header.
type reserveRequest struct {
	counter                                    int
	sequence, scope, idempotencyKey, reference string
}

// newRequest assigns requests to counters in rotation.
func (b *Bench) newRequest(serial int64) reserveRequest {
	counter := int(serial % int64(len(b.keys)*max(b.load.Scopes, 1)))
	r := reserveRequest{counter: counter, sequence: b.keys[counter%len(b.keys)]}
	if b.load.Scopes > 0 {
		r.scope = "s" + strconv.Itoa(counter/len(b.keys))
	}
	if b.load.Keys {
		r.idempotencyKey = b.Prefix + "-" + strconv.FormatInt(serial, 10)
	}
	if b.load.References {
		r.reference = "doc-" + strconv.FormatInt(serial, 10)
	}
	return r
}

func (b *Bench) newDriver() loadgen.Driver {
	switch b.load.Via {
	case ViaClient:
		return loadgen.NewGoroutineDriver(b.load.Callers, b.reserveThroughClient)
	case ViaPrefetcher:
		return b.runPrefetcher
	default:
		endpoints := make([]loadgen.Endpoint, b.load.Callers)
		for i := range endpoints {
			endpoints[i] = b.newEndpoint(b.config.URLs[i%len(b.config.URLs)])
		}
		return loadgen.NewConnectionDriver(endpoints)
	}
}

func (b *Bench) reserveThroughClient(ctx context.Context, _ int, serial int64, response *loadgen.Response) error {
	r := b.newRequest(serial)
	body := api.Draw{Scope: r.scope, Reference: r.reference}
	if b.load.Batch > 1 {
		body.Count = &b.load.Batch
	}
	reservation, err := b.client.Draw(ctx, r.sequence, body)
	if err != nil {
		return err
	}
	if len(reservation.Numbers) != b.load.Batch {
		return fmt.Errorf("requested %d numbers and received %d", b.load.Batch, len(reservation.Numbers))
	}
	response.Counter = r.counter
	for _, number := range reservation.Numbers {
		response.AddNumber(number)
	}
	return nil
}

func (b *Bench) runPrefetcher(ctx context.Context, recorder *loadgen.Recorder) error {
	prefetcher, err := b.client.Prefetch(b.keys[0], client.MaxPrefetch)
	if err != nil {
		return err
	}
	defer prefetcher.Close()
	return loadgen.NewGoroutineDriver(b.load.Callers, loadgen.RepeatReserve(b.load.Batch, prefetcher.Next))(ctx, recorder)
}

func (b *Bench) newEndpoint(nodeURL string) loadgen.Endpoint {
	node, _ := url.Parse(strings.TrimSpace(nodeURL)) // client.New has validated it
	address := node.Host
	if node.Port() == "" {
		address = net.JoinHostPort(node.Hostname(), node.Scheme)
	}
	dial := new(net.Dialer).DialContext
	if node.Scheme == "https" {
		dial = (&tls.Dialer{Config: &tls.Config{RootCAs: b.config.RootCAs}}).DialContext
	}
	return loadgen.Endpoint{
		Dial: func(ctx context.Context) (net.Conn, error) { return dial(ctx, "tcp", address) },
		Protocol: &loadgen.HTTP{
			Host: node.Host, PathPrefix: strings.TrimRight(node.EscapedPath(), "/"), Token: strings.TrimSpace(b.config.Token), Tenant: b.config.Tenant,
			Method: http.MethodPost, PathSuffix: "/reserve", Count: b.load.Batch, Fill: b.fillHTTPRequest,
		},
	}
}

func (b *Bench) fillHTTPRequest(serial int64, out *loadgen.HTTPRequest) {
	r := b.newRequest(serial)
	out.Counter = r.counter
	out.Sequence = append(out.Sequence, r.sequence...)
	out.IdempotencyKey = append(out.IdempotencyKey, r.idempotencyKey...)
	out.Body = strconv.AppendInt(append(out.Body, `{"count":`...), int64(b.load.Batch), 10)
	if r.scope != "" {
		out.Body = append(out.Body, `,"scope":"`+r.scope+`"`...)
	}
	if r.reference != "" {
		out.Body = append(out.Body, `,"reference":"`+r.reference+`"`...)
	}
	out.Body = append(out.Body, '}')
}
