package client_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/numero/client"
	"example.com/numero/httpapi/wire"
)

func errorOf[T any](_ T, err error) error { return err }

func TestErrorsMatchTheirCodes(t *testing.T) {
	t.Parallel()
	ctx, config := t.Context(), newTenant()
	c := connect(t, config, wire.Definition{Format: "{yyyy}-{seq}", Max: new(wire.Value(5))})
	must(c.Reserve(ctx, "s", client.IdempotencyKey("k")))
	must(c.ClosePeriods(ctx, "s", wire.CloseRequest{Through: "2020-12-31"}))
	must(c.PutSequence(ctx, "off", wire.Definition{Format: "{seq}", Enabled: new(false)}))
	config.Token = must(c.CreateToken(ctx, wire.TokenRequest{Name: "reader", Role: wire.RoleRead})).Token
	reader := must(client.New(config))
	config.Token = "wrong"
	stranger := must(client.New(config))

	for i, test := range []struct{ got, expected error }{
		{errorOf(c.ReserveN(ctx, "s", 0)), client.ErrInvalidRequest},
		{errorOf(c.Reserve(ctx, "s", client.Reference("\xff"))), client.ErrInvalidRequest},
		{errorOf(c.Reserve(ctx, "s", client.IdempotencyKey("a\n"))), client.ErrInvalidRequest},
		{errorOf(c.Reserve(ctx, "s/../off")), client.ErrInvalidRequest},
		{errorOf(stranger.Reserve(ctx, "s")), client.ErrUnauthenticated},
		{errorOf(reader.Reserve(ctx, "s")), client.ErrForbidden},
		{errorOf(c.Reserve(ctx, "absent")), client.ErrNotFound},
		{errorOf(client.Collect(c.Gaps(ctx, "absent", ""))), client.ErrNotFound},
		{errorOf(c.Reserve(ctx, "off")), client.ErrDisabled},
		{errorOf(c.ReserveN(ctx, "s", 9)), client.ErrExhausted},
		{c.DeleteSequence(ctx, "s", false), client.ErrConflict},
		{errorOf(c.Reserve(ctx, "s", client.Date("2020-05-01"))), client.ErrPeriodClosed},
		{errorOf(c.PutSequence(ctx, "s", plain, client.IfAbsent())), client.ErrPreconditionFailed},
		{errorOf(c.PutSequence(ctx, "s", plain, client.IfRevision(7))), client.ErrPreconditionFailed},
		{errorOf(c.Reserve(ctx, "s", client.Actor(strings.Repeat("a", wire.MaxBodyBytes)))), client.ErrTooLarge},
		{errorOf(c.PutSequence(ctx, "bad", wire.Definition{Format: "{YYYY}"})), client.ErrInvalidDefinition},
		{errorOf(c.PutSequence(ctx, "bad", wire.Definition{Format: "{seq}", Reset: "daily"})), client.ErrUnsafeDefinition},
		{errorOf(c.ReserveN(ctx, "s", 2, client.IdempotencyKey("k"))), client.ErrKeyReused},
	} {
		if problem, ok := errors.AsType[*client.Problem](test.got); !ok || problem.Detail == "" || !errors.Is(test.got, test.expected) {
			t.Errorf("row %d: got %v, expected %v", i, test.got, test.expected)
		}
	}
	if issued := must(c.Sequence(ctx, "s")).Issued; issued != 1 {
		t.Errorf("refused calls left %d numbers issued, expected 1", issued)
	}
}

func TestIteratorsPageLazily(t *testing.T) {
	t.Parallel()
	var pages atomic.Int64
	c := connect(t, behindProxy(t, func(w http.ResponseWriter, r *http.Request, node http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/ledger") {
			pages.Add(1)
		}
		node.ServeHTTP(w, r)
	}), plain)
	issued := must(c.ReserveN(t.Context(), "s", 1500))
	ledger := c.Ledger(t.Context(), "s", client.LedgerFilter{Expand: true})
	for record, err := range ledger {
		if err != nil || record.Number != issued[0] || pages.Load() != 1 {
			t.Errorf("the first record is %+v, %v, after %d pages", record, err, pages.Load())
		}
		break
	}
	var listed []string
	for _, record := range must(client.Collect(ledger)) {
		listed = append(listed, record.Number)
	}
	if !slices.Equal(listed, issued) || pages.Load() < 3 {
		t.Errorf("%d pages list %d of %d numbers", pages.Load(), len(listed), len(issued))
	}
}

func TestWarningsReachTheCaller(t *testing.T) {
	t.Parallel()
	config, warned := newTenant(), []string{}
	config.OnWarning = func(sequence string, _ wire.Warning) { warned = append(warned, sequence) }
	c := connect(t, config, wire.Definition{Format: "{seq:2}", Start: new(wire.Value(100))})
	if number := must(c.Reserve(t.Context(), "s")); number != "100" || fmt.Sprint(warned) != "[s]" {
		t.Errorf("%s came with warnings for %q", number, warned)
	}
}

func TestInstantIsReadInTheSequencesZone(t *testing.T) {
	t.Parallel()
	c := connect(t, newTenant(), wire.Definition{Format: "{yyyyMMdd}-{seq}", Timezone: "Asia/Jakarta"})
	evening := time.Date(2021, 1, 31, 18, 48, 0, 0, time.FixedZone("New York", -5*60*60))
	if number := must(c.Reserve(t.Context(), "s", client.At(evening))); number != "20210201-1" {
		t.Errorf("got %s", number)
	}
}

func TestNewRefusesABadConfig(t *testing.T) {
	for _, urls := range [][]string{nil, {"node.test:7400"}, {"ftp://node.test"}, {"http://"}, {"http://me:hunter2@node.test"}} {
		if _, err := client.New(client.Config{URLs: urls}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gave %v", urls, err)
		}
	}
}

func TestAnotherServicesAnswerIsNoNumber(t *testing.T) {
	for _, body := range []string{"<html>", "{}", `{"numbers":[]}`} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }))
		number, err := must(client.New(client.Config{URLs: []string{server.URL}})).Reserve(t.Context(), "s")
		if server.Close(); err == nil || !strings.Contains(err.Error(), "check the URL") {
			t.Errorf("%s gave %q, %v", body, number, err)
		}
	}
}
