//go:build unix

package console_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"golang.org/x/sync/errgroup"

	"example.com/numero/api"
	"example.com/numero/client"
	"example.com/numero/internal/testcluster"
)

// pages lists each page, with something that it shows only once its data is there.
var pages = []struct{ name, path, loadedSelector string }{
	{"sequences", "sequences", "tbody tr"},
	{"search", "sequences?q=shipment", "tbody tr"},
	{"new", "new", ".preview .numbers"},
	{"edit", "sequences/invoice/edit", ".preview .numbers"},
	{"overview", "sequences/invoice", ".bars"},
	{"counters", "sequences/invoice/counters", "tbody tr"},
	{"scopes", "sequences/rental/scopes", "tbody tr"},
	{"scope-search", "sequences/rental/scopes?q=acm", "tbody tr"},
	{"scope-counters", "sequences/rental/counters", "tbody tr"},
	{"ledger", "sequences/invoice/ledger", "tbody tr"},
	{"ledger-by-reference", "sequences/invoice/ledger?reference=order-1041", "tbody tr"},
	{"report", "sequences/invoice/report?period=2024", "tbody tr"},
	{"ranges", "sequences/receipt/ranges", "tbody tr"},
	{"gaps", "sequences/invoice/gaps", "tbody tr"},
	{"refusals", "sequences/rental/refusals", "tbody tr"},
	{"revisions", "sequences/invoice/revisions", "tbody tr"},
	{"lookup", "lookup?number=INV-2024-0000002", ".explanation"},
	{"lookup-empty", "lookup?number=nothing", ".empty"},
	{"overview-empty", "sequences/inspection", ".bars"},
	{"ledger-empty", "sequences/inspection/ledger", ".empty"},
	{"cluster", "cluster", "tbody tr"},
	{"tokens", "tokens", "tbody tr"},
	{"audit-log", "audit-log", "tbody tr"},
	{"tenants", "tenants", "tbody tr"},
}

const longEmail = "maria.alexandrovna.konstantinopolskaya@accounts-receivable.subsidiary.holding.example"

// createSampleData gives each of the pages something to show.
func (env *environment) createSampleData() {
	ctx := env.t.Context()
	env.defineSequence("invoice", api.Definition{Format: "INV-{yyyy}-{seq:7}", Name: "Bills"})
	env.defineSequence("invoice", api.Definition{Format: "INV-{yyyy}-{seq:7}", Name: "Invoices", Category: "Finance", Timezone: "Europe/Berlin", Max: new(api.Value(9999999))})
	env.defineSequence("order", api.Definition{Format: "ORD-{yyyyMMdd}-{seq:4}", Name: "Sales orders", Category: "Sales", Max: new(api.Value(9999))})
	env.defineSequence("rental", api.Definition{Format: "№{yy}-{seq:4}", Name: "Договоры аренды", Category: "Sales", Scoped: true, Reset: "never"})
	env.defineSequence("inspection", api.Definition{Format: "{$type}-{yyyyMMdd}-{seq:5}", Name: "检验单", Category: "Factory", Per: []string{"type"}})
	env.defineSequence("shipment", api.Definition{Format: "4{seq:8}{check:luhn}", Name: "Shipments", Category: "Stock"})
	env.defineSequence("receipt", api.Definition{Format: "{range}-{seq:8}", Name: "Tax receipts", Ranges: true})
	granted := api.RangeRequest{Label: "AB", First: new(api.Value(5000001)), Last: new(api.Value(5000100)), ValidThrough: "2099-12-31"}
	requireValue(env.client.AddRange(ctx, "receipt", granted))(env.t)
	env.defineSequence("voucher", api.Definition{Format: "{random:8:alnum}", Name: "Gift vouchers", Enabled: new(false)})
	env.reserveNumber("invoice", client.Date("2024-03-15"), client.Reference("order-1041"), client.Actor(longEmail))
	voided := env.reserveNumber("invoice", client.Date("2024-03-15"), client.Reference("order-1042"), client.Source("billing"))
	requireValue(env.client.Void(ctx, "invoice", api.VoidRequest{Number: voided, Reason: "The customer withdrew"}))(env.t)
	requireValue(env.client.ReserveN(ctx, "invoice", 240))(env.t)
	requireValue(env.client.ReserveN(ctx, "order", 8600))(env.t)
	env.reserveNumber("rental", client.Scope("acme"))
	requireValue(env.client.PutScope(ctx, "rental", api.ScopeRequest{Scope: "acme", Enabled: new(false)}))(env.t)
	if _, err := env.client.Reserve(ctx, "rental", client.Scope("acme")); err == nil {
		env.t.Fatal("a disabled scope reserved a number")
	}
	env.createToken("billing", api.RoleReserve)
}

// findLayoutFaults lists what is clipped, squeezed, covered or without an accessible name.
const findLayoutFaults = `() => {
	const faults = [];
	const isWide = innerWidth > 1000;
	const report = (fault, elements) => faults.push(...elements.map((element) => fault + ": " + element.outerHTML.slice(0, 120)));
	report("no accessible name", findVisible("input, select, textarea, button, a")
		.filter((element) => !(element.labels?.length || element.ariaLabel || element.matches("button, a") && element.innerText)));
	report("scrolls horizontally", [document.documentElement, ...findVisible(".scroller")].filter((element) => element.scrollWidth > element.clientWidth));
	report("taller than 5 lines", findVisible("tbody tr").filter((row) => isWide && row.offsetHeight > 120));
	report("the tenant is hidden", findVisible(".tenant").length ? [] : [document.body]);
	for (const bar of findVisible(".preview > .actions").filter(() => !isWide)) {
		const isCovered = (offset) => {
			scrollTo(0, offset);
			const { left, right, top, bottom } = bar.getBoundingClientRect();
			return [left + 20, (left + right) / 2, right - 20].some((x) => [top + 3, bottom - 3].some((y) => y < innerHeight && !bar.contains(document.elementFromPoint(x, y))));
		};
		report("covered by the form", Array.from({ length: 80 }, (_, index) => 1580 - index * 20).some(isCovered) ? [bar] : []);
		scrollTo(0, 0);
	}
	return faults;
}`

func testEveryPage(t *testing.T, env *environment) {
	env.createSampleData()
	tab := env.signInAsRoot()
	for _, appearance := range []struct{ language, theme string }{{"ru", "dark"}, {"zh", "light"}, {"en", "light"}} {
		tab.runActions(chromedp.EmulateViewport(1280, 800))
		tab.setValue("theme", appearance.theme)
		tab.setLanguage(appearance.language)
		for _, page := range pages {
			tab.openPage(page.path)
			tab.waitForText(page.loadedSelector)
			for _, width := range []int64{1280, 360} {
				tab.runActions(chromedp.EmulateViewport(width, 800))
				name := fmt.Sprintf("%s-%d-%s", appearance.language, width, page.name)
				for _, fault := range tab.waitForScript[[]string]("find layout faults", findLayoutFaults) {
					t.Errorf("%s: %s", name, fault)
				}
				tab.saveScreenshot(name)
			}
		}
	}
}

// BenchmarkPageLoad times each page from a reload to the first frame that shows
// its data, with 10,000 sequences, 100,000 scopes in one of them and a million
// ledger records in another.
func BenchmarkPageLoad(b *testing.B) {
	env := newEnvironment(startChromium(b), b, testcluster.Start(b, 1), "acme")
	env.createSampleData()
	var definitions errgroup.Group
	definitions.SetLimit(16)
	for i := range 10_000 {
		definitions.Go(func() error {
			definition := api.Definition{Format: fmt.Sprintf("B%d-{yyyy}-{seq:6}", i), Name: fmt.Sprint("Orders of branch ", i), Category: fmt.Sprint("Region ", i%20)}
			_, err := env.client.PutSequence(b.Context(), fmt.Sprintf("branch-%05d", i), definition)
			return err
		})
	}
	if err := definitions.Wait(); err != nil {
		b.Fatal(err)
	}
	env.reserveInScopes("rental", 100_000)
	for batch := range 1000 {
		request := api.ItemsRequest{Items: make([]api.Item, 1000)}
		for i := range request.Items {
			request.Items[i] = api.Item{Sequence: "invoice", Reference: fmt.Sprintf("order-%d-%d", batch, i)}
		}
		requireValue(env.client.ReserveAll(b.Context(), request))(b)
	}

	tab := env.signInAsRoot()
	for _, page := range pages {
		b.Run(page.name, func(b *testing.B) {
			tab.t = b
			tab.openPage(page.path)
			var load, slowestRequest float64
			for b.Loop() {
				tab.runActions(chromedp.Reload())
				load += tab.waitForScript[float64]("load", `async (loaded) => {
					const waitForFrame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
					while (!findVisible(loaded).length && performance.now() < 30_000) await waitForFrame();
					await waitForFrame();
					return findVisible(loaded).length > 0 && performance.now();
				}`, page.loadedSelector)
				slowestRequest += tab.waitForScript[float64]("calls", `() => Math.max(...performance.getEntriesByType("resource")
					.filter(({ name }) => name.includes("/v1/")).map(({ requestStart, responseStart }) => responseStart - requestStart))`)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(load/float64(b.N), "ms/load")
			b.ReportMetric(slowestRequest/float64(b.N), "ms/slowest-request")
			tab.saveScreenshot("large-" + page.name)
		})
	}
}
