//go:build linux

package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"example.com/numero/api"
	"example.com/numero/client"
)

// feature is one operation on one size of input.
type feature struct {
	name string
	next func() call
}

// call is one use of a feature, spelled for each interface.
type call struct {
	method, path string
	body         any
	client       func(context.Context, *client.Client) (items int, err error)
	args         []string
	stdin        string
	// items is the least that an answer holds, counted in bytes where it is not parsed.
	items int
}

func fixed(name string, c call) feature { return feature{name, func() call { return c }} }

func sequencePath(key, rest string) string { return "/v1/sequences/" + key + "/" + rest }

var startUp = fixed("Start-up (`numero version`)", call{args: []string{"version"}})

var backup = fixed("Backup of the whole cluster", call{
	method: http.MethodGet, path: "/v1/snapshot", args: []string{"snapshot", "save", "-"},
	client: func(ctx context.Context, c *client.Client) (int, error) {
		var size byteCount
		err := c.Backup(ctx, &size)
		return int(size), err
	},
})

func listReserveFeatures() (features []feature) {
	for _, kind := range []struct{ key, token string }{{"counted", "{seq}"}, {"random", "{random}"}, {"uuid", "{uuid}"}} {
		for _, n := range []int{1, api.MaxCount} {
			features = append(features, fixed(fmt.Sprintf("Reserve %s of `%s`", formatCount(n), kind.token), call{
				method: http.MethodPost, path: sequencePath(kind.key, "reserve"), body: api.Draw{Count: &n}, items: n,
				args: []string{"reserve", kind.key, "--count", strconv.Itoa(n)},
				client: func(ctx context.Context, c *client.Client) (int, error) {
					numbers, err := c.ReserveN(ctx, kind.key, n)
					return len(numbers), err
				},
			}))
		}
	}
	for _, n := range []int{1, api.MaxCount} {
		features = append(features, fixed("Preview "+formatCount(n), call{
			method: http.MethodPost, path: sequencePath("counted", "preview"), body: api.Draw{Count: &n}, items: n,
			args: []string{"preview", "counted", "--count", strconv.Itoa(n)},
			client: func(ctx context.Context, c *client.Client) (int, error) {
				preview, err := c.Preview(ctx, "counted", api.Draw{Count: &n})
				return len(preview.Numbers), err
			},
		}))
	}
	unsaved := api.PreviewRequest{Definition: api.Definition{Format: "INV/{fy}-{fyend:2}/{MM}/{seq:5}{check:luhn}"}}
	return append(features, fixed("Preview of an unsaved format", call{
		method: http.MethodPost, path: "/v1/preview", body: unsaved, args: []string{"preview", "--format", unsaved.Definition.Format},
		client: func(ctx context.Context, c *client.Client) (int, error) {
			preview, err := c.PreviewDefinition(ctx, unsaved)
			return len(preview.Numbers), err
		},
	}), feature{"Hold", func() call {
		hold := api.HoldRequest{Holder: rand.Text()}
		return call{
			method: http.MethodPost, path: sequencePath("counted", "holds"), body: hold, args: []string{"hold", "counted", "--holder", hold.Holder},
			client: func(ctx context.Context, c *client.Client) (int, error) {
				held, err := c.Hold(ctx, "counted", hold)
				return len(held.Number), err
			},
		}
	}})
}

// ledgerFeatures read a sequence that has issued its numbers one at a time.
func ledgerFeatures(ctx context.Context, admin *client.Client, key string) ([]feature, error) {
	sequence, err := admin.Sequence(ctx, key)
	if err != nil {
		return nil, err
	}
	records := int(sequence.Issued)
	firstPage := func(ctx context.Context, c *client.Client) (page []api.Record, err error) {
		for record, err := range c.Ledger(ctx, key, client.LedgerFilter{}) {
			page = append(page, record)
			if err != nil || len(page) == smallRecords {
				return page, err
			}
		}
		return page, nil
	}
	oldest, err := firstPage(ctx, admin)
	if err != nil {
		return nil, err
	}
	number, of := oldest[len(oldest)-1].Number, fmt.Sprintf(", ledger of %s", formatCount(records))
	return []feature{
		fixed("Explain"+of, call{
			method: http.MethodGet, path: sequencePath(key, "explain?number="+url.QueryEscape(number)), args: []string{"explain", key, number},
			client: func(ctx context.Context, c *client.Client) (int, error) {
				explanation, err := c.Explain(ctx, key, number, "")
				return len(explanation.Records), err
			},
		}),
		fixed("First 100 records"+of, call{
			method: http.MethodGet, path: sequencePath(key, "ledger"), items: len(oldest),
			args: []string{"ledger", key, "--limit", strconv.Itoa(smallRecords)},
			client: func(ctx context.Context, c *client.Client) (int, error) {
				page, err := firstPage(ctx, c)
				return len(page), err
			},
		}),
		fixed("CSV export"+of, call{
			method: http.MethodGet, path: sequencePath(key, "ledger?format=csv"), items: records, args: []string{"ledger", key, "--csv"},
			client: func(ctx context.Context, c *client.Client) (int, error) {
				var size byteCount
				err := c.LedgerCSV(ctx, key, client.LedgerFilter{}, &size)
				return int(size), err
			},
		}),
	}, nil
}

const importPrefix = "OLD-"

// importFeatures bring numbers that no call has brought before.
func importFeatures() (features []feature) {
	last := 0
	for _, n := range []int{10, api.MaxImportRows} {
		features = append(features, feature{"Import of " + formatCount(n) + " numbers", func() call {
			var request api.ImportRequest
			var file strings.Builder
			for range n {
				last++
				number := importPrefix + strconv.Itoa(last)
				request.Rows = append(request.Rows, api.ImportRow{Number: number})
				file.WriteString(number + "\n")
			}
			return call{
				method: http.MethodPost, path: sequencePath("imported", "import"), body: request,
				args: []string{"counter", "import", "-", "--sequence", "imported"}, stdin: file.String(),
				client: func(ctx context.Context, c *client.Client) (int, error) {
					done, err := c.Import(ctx, "imported", request)
					return done.Imported, err
				},
			}
		}})
	}
	return features
}
