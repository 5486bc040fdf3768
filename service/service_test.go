package service

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/numero/api"
	"example.com/numero/cluster"
)

const testRootToken = "root-token-of-the-tests"

// testService is the service of a single-node cluster.
type testService struct {
	*Service
	t    testing.TB
	root Principal
}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func assertErrorCode(t testing.TB, err error, expected api.Code) {
	t.Helper()
	if !hasCode(err, expected) {
		t.Errorf("error = %v, expected the code %s", err, expected)
	}
}

func startService(t testing.TB) *testService {
	t.Helper()
	node, err := cluster.Start(cluster.Config{InMemory: true})
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, node.Shutdown(context.Background())) })
	requireNoError(t, node.WaitUntilReady(t.Context()))
	s := &testService{Service: New(node, Options{DevToken: testRootToken}), t: t}
	s.root = s.authenticate(testRootToken, "")
	return s
}

func (s *testService) authenticate(token, tenant string) Principal {
	s.t.Helper()
	principal, err := s.Authenticator.Authenticate(s.t.Context(), Credentials{Token: token, Tenant: tenant})
	requireNoError(s.t, err)
	return principal
}

func (s *testService) createToken(creator Principal, request api.TokenRequest) (api.Token, Principal) {
	s.t.Helper()
	request.Name = "test"
	creation, err := s.Tokens.Create(s.t.Context(), creator, CreateTokenRequest{TokenRequest: request})
	requireNoError(s.t, err)
	return creation.Resource, s.authenticate(creation.Resource.Token, "")
}

// defineSequence saves definition under the key "s".
func (s *testService) defineSequence(principal Principal, definition api.Definition) {
	s.t.Helper()
	_, err := s.Sequences.Put(s.t.Context(), principal, "s", PutRequest{Definition: definition})
	requireNoError(s.t, err)
}

func formatNumbers(reservation Reservation) []string {
	var numbers []string
	for formatter := reservation.NewFormatter(); formatter.HasNext(); {
		numbers = append(numbers, string(formatter.AppendNext(nil, "", 1)))
	}
	return numbers
}

// callEveryOperation calls each method of each resource that takes a context and
// a Principal, with an empty request and the key "s". It returns the errors by method name.
func callEveryOperation(ctx context.Context, operations *Service, principal Principal) map[string]error {
	errs := map[string]error{}
	for field, resource := range reflect.ValueOf(operations).Elem().Fields() {
		if !field.IsExported() || field.Type == reflect.TypeFor[*Authenticator]() {
			continue
		}
		for method, function := range resource.Methods() {
			signature := function.Type()
			if signature.NumIn() < 2 || signature.In(1) != reflect.TypeFor[Principal]() {
				continue
			}
			arguments := []reflect.Value{reflect.ValueOf(ctx), reflect.ValueOf(principal)}
			for index := 2; index < signature.NumIn(); index++ {
				switch parameter := signature.In(index); parameter {
				case reflect.TypeFor[string]():
					arguments = append(arguments, reflect.ValueOf("s"))
				case reflect.TypeFor[io.Writer]():
					arguments = append(arguments, reflect.ValueOf(io.Discard))
				default:
					arguments = append(arguments, reflect.Zero(parameter))
				}
			}
			results := function.Call(arguments)
			errs[field.Name+"."+method.Name] = extractError(results[len(results)-1])
		}
	}
	return errs
}

// extractError returns an error result, or the error of an iterator's first element.
func extractError(result reflect.Value) error {
	if result.Kind() == reflect.Func {
		for _, firstErr := range result.Seq2() {
			return extractError(firstErr)
		}
	}
	err, _ := result.Interface().(error)
	return err
}

func TestEveryOperationAuthorizesItsPrincipal(t *testing.T) {
	t.Parallel()
	s := startService(t)
	errs := callEveryOperation(t.Context(), s.Service, Principal{})
	if _, found := errs["Reserves.Reserve"]; !found {
		t.Fatalf("the operations that were called are %v", errs)
	}
	for name, err := range errs {
		if !hasCode(err, api.CodeUnauthenticated) {
			t.Errorf("%s without a token returned %v", name, err)
		}
	}
	_, form := s.createToken(s.root, api.TokenRequest{Role: api.RoleHold})
	for name, err := range callEveryOperation(t.Context(), s.Service, form) {
		isAllowed := slices.Contains([]string{"Holds.Hold", "Previews.Preview", "Tokens.GetOwn"}, name)
		if hasCode(err, api.CodeForbidden) == isAllowed {
			t.Errorf("%s with a hold token returned %v", name, err)
		}
	}
}

func TestKeptPrincipalStopsWorkingWhenItsTokenIsRevoked(t *testing.T) {
	t.Parallel()
	s := startService(t)
	s.defineSequence(s.root, api.Definition{Format: "{seq}"})
	token, principal := s.createToken(s.root, api.TokenRequest{Role: api.RoleAdmin})
	pages, err := s.Ledger.ExportRecords(t.Context(), principal, "s", RecordFilter{})
	requireNoError(t, err)
	requireNoError(t, s.Tokens.Revoke(t.Context(), s.root, token.ID))

	for name, err := range callEveryOperation(t.Context(), s.Service, principal) {
		if err == nil {
			t.Errorf("%s succeeded with a revoked token", name)
		}
	}
	_, err = s.Reserves.Reserve(t.Context(), principal, api.Call{Sequence: "s"})
	assertErrorCode(t, err, api.CodeUnauthenticated)
	for _, err := range pages {
		assertErrorCode(t, err, api.CodeUnauthenticated)
	}
}

func TestCanceledContextConsumesNothing(t *testing.T) {
	t.Parallel()
	s := startService(t)
	s.defineSequence(s.root, api.Definition{Format: "{seq}"})
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	_, reserveErr := s.Reserves.Reserve(canceled, s.root, api.Call{Sequence: "s"})
	_, readErr := s.Sequences.Get(canceled, s.root, "s")
	if !errors.Is(reserveErr, context.Canceled) || !errors.Is(readErr, context.Canceled) {
		t.Errorf("the reserve returned %v and the read %v, expected context.Canceled", reserveErr, readErr)
	}
	reservation, err := s.Reserves.Reserve(t.Context(), s.root, api.Call{Sequence: "s"})
	requireNoError(t, err)
	if reservation.GetFirst() != 1 {
		t.Errorf("first value = %d, expected 1", reservation.GetFirst())
	}
}

func TestFormatterLeavesOutClaimedNumbers(t *testing.T) {
	t.Parallel()
	s := startService(t)
	s.defineSequence(s.root, api.Definition{Format: "{seq}", Step: new(api.Value(2))})
	for _, number := range []string{"1", "5", "7", "13"} {
		_, err := s.Numbers.Claim(t.Context(), s.root, "s", ClaimRequest{Number: number})
		requireNoError(t, err)
	}
	reservation, err := s.Reserves.Reserve(t.Context(), s.root, api.Call{Sequence: "s", Count: new(5)})
	requireNoError(t, err)
	var inBulk []byte
	for formatter := reservation.NewFormatter(); formatter.HasNext(); {
		inBulk = formatter.AppendNext(inBulk, " ", 100)
	}
	oneByOne := formatNumbers(reservation)
	if string(inBulk) != " 3 9 11 15 17" || !slices.Equal(oneByOne, []string{"3", "9", "11", "15", "17"}) {
		t.Errorf("numbers = %q in bulk and %q one by one", inBulk, oneByOne)
	}
}

func TestHoldTokenIsLimitedByDefault(t *testing.T) {
	t.Parallel()
	s := startService(t)
	s.defineSequence(s.root, api.Definition{Format: "{yyyy}-{seq:4}"})
	token, form := s.createToken(s.root, api.TokenRequest{Role: api.RoleHold})
	if token.Rate != api.DefaultHoldTokenRate {
		t.Errorf("rate = %d, expected the default", token.Rate)
	}
	_, err := s.Holds.Hold(t.Context(), form, "s", api.HoldRequest{Holder: "h", Date: "1999-01-01"})
	assertErrorCode(t, err, api.CodeForbidden)
	_, err = s.Holds.Hold(t.Context(), form, "s", api.HoldRequest{Holder: "h", TTL: api.Duration(api.MaxHoldTokenTTL + time.Second)})
	assertErrorCode(t, err, api.CodeForbidden)
	_, err = s.Holds.Hold(t.Context(), s.root, "s", api.HoldRequest{Holder: "h", Date: "1999-01-01", TTL: api.Duration(24 * time.Hour)})
	requireNoError(t, err)

	const requestCount = 10 * api.DefaultHoldTokenRate
	if held := countConcurrentHolds(s, form, requestCount); held < api.DefaultHoldTokenRate || held == requestCount {
		t.Errorf("%d of %d concurrent holds succeeded at a rate of %d", held, requestCount, api.DefaultHoldTokenRate)
	}
	_, fastForm := s.createToken(s.root, api.TokenRequest{Role: api.RoleHold, Rate: 1_000_000})
	if held := countConcurrentHolds(s, fastForm, api.MaxHoldTokenLiveHolds+5); held != api.MaxHoldTokenLiveHolds {
		t.Errorf("%d holds are live, expected %d", held, api.MaxHoldTokenLiveHolds)
	}
}

// countConcurrentHolds returns how many holds of distinct holders succeed. The others must be rate_limited.
func countConcurrentHolds(s *testService, principal Principal, requestCount int) int {
	var heldCount atomic.Int64
	var requests sync.WaitGroup
	for range requestCount {
		requests.Go(func() {
			_, err := s.Holds.Hold(s.t.Context(), principal, "s", api.HoldRequest{Holder: rand.Text()})
			if err == nil {
				heldCount.Add(1)
			} else {
				assertErrorCode(s.t, err, api.CodeRateLimited)
			}
		})
	}
	requests.Wait()
	return int(heldCount.Load())
}

func TestCreatedTokenWarnsOfInheritedBounds(t *testing.T) {
	t.Parallel()
	s := startService(t)
	_, creator := s.createToken(s.root, api.TokenRequest{Role: api.RoleAdmin, TTL: api.Duration(time.Hour), Rate: 50})
	for _, test := range []struct {
		request       api.TokenRequest
		expectedRate  int
		expectedCodes []string
	}{
		{api.TokenRequest{Role: api.RoleReserve}, 50, []string{api.WarningExpiryInherited, api.WarningRateInherited}},
		{api.TokenRequest{Role: api.RoleReserve, TTL: api.Duration(time.Minute), Rate: 5}, 5, nil},
		{api.TokenRequest{Role: api.RoleHold}, api.DefaultHoldTokenRate, []string{api.WarningExpiryInherited}},
	} {
		token, _ := s.createToken(creator, test.request)
		codes := convertSlice(token.Warnings, func(warning api.Warning) string { return warning.Code })
		if token.Rate != test.expectedRate || !slices.Equal(codes, test.expectedCodes) {
			t.Errorf("%+v gave rate %d and warnings %v", test.request, token.Rate, codes)
		}
	}
}

func TestDefaultTenantCannotBeDeleted(t *testing.T) {
	t.Parallel()
	s := startService(t)
	s.defineSequence(s.root, api.Definition{Format: "{seq}"})
	assertErrorCode(t, s.Tenants.Delete(t.Context(), s.root, api.DefaultTenant), api.CodeConflict)
	_, err := s.Sequences.Get(t.Context(), s.root, "s")
	requireNoError(t, err)
}
