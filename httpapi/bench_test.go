package httpapi

import (
	"net/http"
	"strings"
	"testing"

	"github.com/valyala/fasthttp"
)

// BenchmarkReserve leaves out the network and the peers, to show what the handler costs.
func BenchmarkReserve(b *testing.B) {
	root := startNodes(b, 1, testOptions{})[0]
	root.defineSequence("s", `{"format": "ORD-{yyyyMMdd}-{seq:12}"}`).requireSuccess()
	authorization := "Bearer " + root.createToken(`{"name": "shop", "role": "reserve"}`).Token
	const call = `{"sequence": "s"}`
	for _, load := range []struct{ name, path, body string }{
		{"one", "/v1/sequences/s/reserve", ""},
		{"attributed", "/v1/sequences/s/reserve", `{"actor": "user-17", "source": "shop"}`},
		{"batch", "/v1/sequences/s/reserve", `{"count": 1000}`},
		{"joined", "/v1/reserve/each", `{"calls": [` + strings.Repeat(call+",", 99) + call + `]}`},
	} {
		b.Run(load.name, func(b *testing.B) { runRequests(b, root, authorization, load.path, load.body) })
	}
}

// BenchmarkReserveByFormat compares the cost of one reserve under each kind of format with that under "seq".
func BenchmarkReserveByFormat(b *testing.B) {
	root := startNodes(b, 1, testOptions{})[0]
	authorization := "Bearer " + root.createToken(`{"name": "shop", "role": "reserve"}`).Token
	for _, c := range []struct{ key, definition string }{
		{"seq", `{"format": "ORD-{yyyyMMdd}-{seq:12}"}`},
		{"spelled-date", `{"format": "ORD-{d}/{month:roman}/{year:buddhist}-{seq:12}", "day_start": "04:00"}`},
		{"hourly", `{"format": "ORD-{yyyyMMddHH}-{seq:12}", "reset": "hourly"}`},
		{"crockford", `{"format": "ORD-{yyyyMMdd}-{seq:12:crockford}"}`},
		{"mask", `{"format": "ORD-{yyyyMMdd}-{seq:AAAAAA000001}"}`},
		{"check", `{"format": "RF{check:rf}{yyyyMMdd}{seq:12}"}`},
		{"ranges", `{"format": "ORD-{yyyyMMdd}-{seq:12}", "ranges": true}`},
	} {
		path := "/v1/sequences/" + c.key
		root.defineSequence(c.key, c.definition).requireSuccess()
		if c.key == "ranges" {
			root.post(path+"/ranges", `{"first": 1, "last": 999999999999}`).requireSuccess()
		}
		b.Run(c.key, func(b *testing.B) { runRequests(b, root, authorization, path+"/reserve", "") })
	}
}

func runRequests(b *testing.B, root testClient, authorization, path, requestBody string) {
	b.ReportAllocs()
	b.SetParallelism(128)
	b.RunParallel(func(pb *testing.PB) {
		var request fasthttp.RequestCtx
		body := strings.NewReader("")
		for pb.Next() {
			request.Request.SetRequestURI(path)
			request.Request.Header.SetMethod(post)
			request.Request.Header.Set("Authorization", authorization)
			body.Reset(requestBody)
			request.Request.SetBodyStream(body, len(requestBody))
			root.api.serveRequest(&request)
			if request.Response.StatusCode() != http.StatusOK {
				b.Error(request.Response.String())
			}
			request.Request.Reset()
			request.Response.Reset()
		}
	})
}
