package httpapi

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/numero/api"
	"example.com/numero/httpapi/wire"
)

const noisyClientCount = 16

// tenantLoad is the most expensive request of one kind that is within the limits.
type tenantLoad struct {
	name, method, path string
	// maxSize is the limit on the input that buildBody scales with, or 0 if there is none.
	maxSize   int
	buildBody func(size int) string
}

func formatPastDate(dayIndex int) string {
	return time.Date(1990, 1, 1+dayIndex, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

func joinElements(count int, formatElement func(index int) string) string {
	elements := make([]string, count)
	for index := range elements {
		elements[index] = formatElement(index)
	}
	return strings.Join(elements, ",")
}

func buildDatedRows(count int) string {
	return joinElements(count, func(index int) string { return fmt.Sprintf(`{"last": 5, "date": %q}`, formatPastDate(index)) })
}

func buildNamespaceDefinition(member, revision int) string {
	return fmt.Sprintf(`{"format": "M%d-R%d-{seq}", "namespace": "documents"}`, member, revision)
}

func listTenantLoads() []tenantLoad {
	fixedBody := func(body string) func(int) string { return func(int) string { return body } }
	return []tenantLoad{
		{"idle", "", "", 0, nil},
		{"dry-run-import", post, "/v1/sequences/dated/import", api.MaxImportRows, func(size int) string {
			return `{"dry_run": true, "rows": [` + buildDatedRows(size) + `]}`
		}},
		{"refused-reserve", post, "/v1/reserve", api.MaxItems, func(size int) string {
			formatItem := func(index int) string {
				return fmt.Sprintf(`{"sequence": "dated", "date": %q}`, formatPastDate(7*index))
			}
			return `{"items": [` + joinElements(size-1, formatItem) + `, {"sequence": "missing"}]}`
		}},
		{"large-reserve", post, "/v1/reserve", api.MaxTotalCount, func(size int) string {
			return `{"items": [` + joinElements(size/api.MaxCount, func(int) string { return `{"sequence": "plain", "count": 10000}` }) + `]}`
		}},
		{"export", get, "/v1/sequences/exported/ledger?format=csv", 0, fixedBody("")},
		{"unchanged-put", put, "/v1/sequences/member-0", 0, fixedBody(buildNamespaceDefinition(0, 198))},
		{"namespace-preview", post, "/v1/preview", 0, fixedBody(`{"sequence": "member-0", "definition": ` + buildNamespaceDefinition(0, 199) + `}`)},
		{"create-token", post, "/v1/tokens", 0, fixedBody(`{"name": "t", "role": "read"}`)},
		{"erase", post, "/v1/sequences/exported/erase", 0, fixedBody(`{"actor": "nobody"}`)},
	}
}

// prepareNoisyTenant creates a daily sequence with 10,000 counters that is then
// edited to weekly, and a namespace of five sequences with 199 used revisions each.
func prepareNoisyTenant(root testClient) testClient {
	noisy := root.withToken(root.createToken(`{"name": "noisy", "role": "admin", "tenant": "noisy"}`).Token)
	noisy.defineSequence("dated", `{"format": "{yyyyMMdd}-{seq}", "reset": "daily"}`).requireSuccess()
	noisy.post("/v1/sequences/dated/import", `{"rows": [`+buildDatedRows(api.MaxImportRows)+`]}`).requireSuccess()
	noisy.defineSequence("dated", `{"format": "{yyyyMMdd}-{seq}", "reset": "weekly"}`).requireSuccess()
	noisy.defineSequence("plain", `{"format": "ORDER-{seq:12}"}`).requireSuccess()
	noisy.defineSequence("exported", `{"format": "ORDER-{seq:12}"}`).requireSuccess()
	for range 10 {
		noisy.reserve("exported", `{"count": 10000}`).requireSuccess()
	}
	for member := range 5 {
		key := fmt.Sprint("member-", member)
		for revision := range 199 {
			noisy.defineSequence(key, buildNamespaceDefinition(member, revision)).requireSuccess()
			noisy.reserve(key, "").requireSuccess()
		}
	}
	return noisy
}

// sendAndDiscard returns the status of a request, or 0 if it has no complete response.
func sendAndDiscard(ctx context.Context, c testClient, method, path, body string) int {
	response, err := c.client.Do(c.newRequest(method, path, body).WithContext(ctx))
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	if _, err := io.Copy(io.Discard, response.Body); err != nil {
		return 0
	}
	return response.StatusCode
}

// BenchmarkNoisyTenant reports, under "latency", the reserves of one tenant while
// 16 clients of another repeat an expensive request, and under "cost" the time of
// that request alone at a tenth of its limit and at its limit.
func BenchmarkNoisyTenant(b *testing.B) {
	root := startNodes(b, 1, testOptions{})[0]
	root.client.Transport.(*http.Transport).MaxIdleConnsPerHost = 2 * noisyClientCount
	noisy, quiet := prepareNoisyTenant(root), root.withHeader(wire.HeaderTenant, "quiet")
	quiet.defineSequence("orders", `{"format": "{seq}"}`).requireSuccess()
	for _, load := range listTenantLoads() {
		b.Run("latency/"+load.name, func(b *testing.B) { measureLatencyUnderLoad(b, quiet.withTest(b), noisy.withTest(b), load) })
		if load.maxSize == 0 {
			continue
		}
		for _, size := range []int{load.maxSize / 10, load.maxSize} {
			b.Run(fmt.Sprintf("cost/%s/%d", load.name, size), func(b *testing.B) {
				body := load.buildBody(size)
				for b.Loop() {
					sendAndDiscard(b.Context(), noisy.withTest(b), load.method, load.path, body)
				}
			})
		}
	}
}

func measureLatencyUnderLoad(b *testing.B, quiet, noisy testClient, load tenantLoad) {
	var isFinished atomic.Bool
	var noisyRequestCount atomic.Int64
	var clients sync.WaitGroup
	for index := 0; load.buildBody != nil && index < noisyClientCount; index++ {
		body := load.buildBody(load.maxSize)
		clients.Go(func() {
			for !isFinished.Load() {
				status := sendAndDiscard(b.Context(), noisy, load.method, load.path, body)
				if status == 0 || status == http.StatusBadRequest || status == http.StatusUnprocessableEntity || status >= http.StatusInternalServerError {
					b.Errorf("the noisy tenant got status %d", status)
					return
				}
				noisyRequestCount.Add(1)
			}
		})
	}
	var latencies []time.Duration
	for b.Loop() {
		start := time.Now()
		if status := sendAndDiscard(b.Context(), quiet, post, "/v1/sequences/orders/reserve", ""); status != http.StatusOK {
			b.Errorf("the quiet tenant got status %d", status)
		}
		latencies = append(latencies, time.Since(start))
	}
	isFinished.Store(true)
	b.ReportMetric(float64(noisyRequestCount.Load())/b.Elapsed().Seconds(), "noisy-requests/s")
	clients.Wait()
	slices.Sort(latencies)
	b.ReportMetric(latencies[len(latencies)*99/100].Seconds()*1000, "p99-ms")
	b.ReportMetric(latencies[len(latencies)-1].Seconds()*1000, "max-ms")
}
