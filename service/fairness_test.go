package service

import (
	"context"
	"errors"
	"testing"
	"time"

	"example.com/numero/api"
	"example.com/numero/internal/fairshare"
)

func TestTenantAtEveryLimitDelaysNoOtherTenant(t *testing.T) {
	t.Parallel()
	s := startService(t)
	noisy, quiet := s.authenticate(testRootToken, "noisy"), s.authenticate(testRootToken, "quiet")
	definition := api.Definition{Format: "A-{seq}", Namespace: "documents"}
	s.defineSequence(noisy, definition)

	for _, semaphore := range []*fairshare.Semaphore{s.Admission.views, s.Admission.analyses} {
		for acquired := true; acquired; {
			acquired = semaphore.TryAcquire("noisy")
		}
	}
	s.Sequences.namespaceLocks.TryAcquire("noisy/documents")
	for _, quota := range []*fairshare.Quota{s.Admission.buffers, s.Admission.backlog} {
		quota.Add("noisy", quota.GetAvailable("noisy"))
	}
	requireNoError(t, s.Admission.applyCosts.Acquire(t.Context(), "noisy", maxTenantApplyCost))
	largeReserve := api.Call{Sequence: "s", Count: new(api.MaxCount)}
	_, err := s.Reserves.Reserve(t.Context(), noisy, largeReserve)
	assertErrorCode(t, err, api.CodeOverloaded)
	twoItems := ItemsRequest{Items: []api.Item{{Sequence: "s"}, {Sequence: "s"}}}
	for name, operation := range map[string]func(context.Context) error{
		"read": func(ctx context.Context) error {
			_, err := s.Sequences.Get(ctx, noisy, "s")
			return err
		},
		"list of reserves": func(ctx context.Context) error {
			_, err := s.Reserves.ReserveAll(ctx, noisy, twoItems)
			return err
		},
	} {
		brief, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		if err := operation(brief); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a %s of the tenant that is at its limits returned %v", name, err)
		}
		cancel()
	}

	s.defineSequence(quiet, definition)
	_, previewErr := s.Previews.PreviewDefinition(t.Context(), quiet, api.PreviewRequest{Definition: definition, Sequence: "s"})
	_, reserveErr := s.Reserves.Reserve(t.Context(), quiet, largeReserve)
	_, listErr := s.Reserves.ReserveAll(t.Context(), quiet, twoItems)
	lease := s.Admission.NewLease(quiet)
	defer lease.Close()
	requireNoError(t, errors.Join(previewErr, reserveErr, listErr, lease.ReserveBufferBytes(api.MaxBodyBytes)))
}
