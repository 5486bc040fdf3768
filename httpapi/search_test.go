package httpapi

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"example.com/numero/api"
)

func TestScopesAreSearchedAndSorted(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("rent", `{"format": "R{seq}", "scoped": true}`).requireSuccess()
	sorted := []string{"acme east", "Acme West"}
	for index := range 30 {
		sorted = append(sorted, fmt.Sprintf("branch-%02d", index))
	}
	sorted = append(sorted, "Zeta", "Ромашка")
	for _, scope := range sorted {
		c.reserve("rent", fmt.Sprintf(`{"scope": %q}`, scope)).requireSuccess()
	}
	listScopes := func(query string, pageSize int) []string {
		scopes := listAllPages[api.Scope](c, "/v1/sequences/rent/scopes?"+query+"&", pageSize)
		return convertSlice(scopes, func(scope api.Scope) string { return scope.Scope })
	}
	for _, pageSize := range []int{1, 7, len(sorted)} {
		assertEqual(t, listScopes("sort=name", pageSize), sorted)
	}
	assertEqual(t, listScopes("q=WEST+acme", 1), []string{"Acme West"})
	assertEqual(t, listScopes("q="+url.QueryEscape("РОМ\u200bАШ"), 1), []string{"Ромашка"})
	assertEqual(t, listScopes("scope=Zeta", 1), []string{"Zeta"})
	assertEqual(t, len(listScopes("scope=zeta", 1)), 0)
	slices.Reverse(sorted)
	assertEqual(t, listScopes("sort=name&order=desc", 4), sorted)
	c.get("/v1/sequences/rent/scopes?sort=created").requireProblem(api.CodeInvalidRequest, "sort")
}

func TestCountersAreSearchedAndSorted(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("job", `{"format": "{$site}/{yyyy}/{seq}", "scoped": true, "per": ["site"]}`).requireSuccess()
	var sorted []string
	for _, scope := range []string{"a", "ab", "B", "c"} {
		for _, site := range []string{"north", "South"} {
			for _, year := range []string{"2024", "2023"} {
				c.reserve("job", fmt.Sprintf(`{"scope": %q, "vars": {"site": %q}, "date": "%s-01-01"}`, scope, site, year)).requireSuccess()
				sorted = append(sorted, scope+" "+site+" "+year)
			}
		}
	}
	listCounters := func(query string, pageSize int) []string {
		counters := listAllPages[api.Counter](c, "/v1/sequences/job/counters?"+query+"&", pageSize)
		return convertSlice(counters, func(counter api.Counter) string {
			return counter.Scope + " " + counter.Per["site"] + " " + counter.Period
		})
	}
	assertEqual(t, listCounters("sort=name", 3), sorted)
	assertEqual(t, listCounters("q=ab+SOUTH", 1), []string{"ab South 2024", "ab South 2023"})
	assertEqual(t, listCounters("q=north&scope=c", 1), []string{"c north 2024", "c north 2023"})
	slices.Reverse(sorted)
	assertEqual(t, listCounters("sort=name&order=desc", 3), sorted)
}

func TestTokensAreSearchedAndSorted(t *testing.T) {
	c := startSingleNode(t)
	c.createToken(`{"name": "shop", "role": "reserve", "ttl": "1d"}`)
	c.createToken(`{"name": "Billing", "role": "reserve"}`)
	admin := c.withToken(c.createToken(`{"name": "auditor", "role": "admin", "tenant": "acme", "ttl": "9d"}`).Token)
	listNames := func(client testClient, query string) []string {
		return convertSlice(listAllPages[api.Token](client, "/v1/tokens?"+query+"&", 1), func(token api.Token) string { return token.Name })
	}
	assertEqual(t, listNames(c, "sort=name"), []string{"auditor", "Billing", "shop"})
	assertEqual(t, listNames(c, "sort=expires"), []string{"shop", "auditor", "Billing"})
	assertEqual(t, listNames(c, "q=RESERVE&order=desc"), []string{"shop", "Billing"})
	assertEqual(t, listNames(admin, "sort=created"), []string{"auditor"})
}

func TestSequencesAreSearchedByWordsAndNumbers(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("invoices", `{"format": "INV-{yyyy}-{seq:4}", "name": "Sales invoices, Berlin", "start": 4200}`).requireSuccess()
	c.defineSequence("orders", `{"format": "ORD-{seq:4}", "name": "Sales orders"}`).requireSuccess()
	for text, expectedKeys := range map[string]string{
		"berlin sales": "invoices", "SALES": "invoices orders", "4200": "invoices", "inv-2020-0007": "invoices",
		"sales ord-0001": "orders", "berlin ord-0001": "", "4201": "",
	} {
		sequences := listAllPages[api.Sequence](c, "/v1/sequences?q="+url.QueryEscape(text)+"&", 10)
		keys := strings.Join(convertSlice(sequences, func(sequence api.Sequence) string { return sequence.Key }), " ")
		if keys != expectedKeys {
			t.Errorf("q=%q matched %q, expected %q", text, keys, expectedKeys)
		}
	}
}

func TestFindNearMatches(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("invoice", `{"format": "Inv-{yyyy}/{seq:4}"}`).requireSuccess()
	c.defineSequence("contract", `{"format": "№ {$customer}.{seq:3}", "scoped": true}`).requireSuccess()
	c.reserve("invoice", `{"date": "2024-03-15"}`).assertNumbers("Inv-2024/0001")
	c.defineSequence("invoice", `{"format": "Bill-{yyyy}/{seq:4}"}`).requireSuccess()
	c.reserve("contract", `{"scope": "oslo", "vars": {"customer": "A-B"}}`).assertNumbers("№ A-B.001")
	for typed, expected := range map[string]string{
		"Inv-2024/0001": "Inv-2024/0001", "inv-2024/0001": "Inv-2024/0001", "INV - 2024 / 00 01": "Inv-2024/0001",
		"Inv-2024/0001.": "Inv-2024/0001", "Inv\u20112024\u200b/0001": "Inv-2024/0001", "«Ｉｎｖ－２０２４／０００１»": "Inv-2024/0001",
		"inv 2024 0001": "Inv-2024/0001", "No a-b.001": "№ A-B.001", "Inv-2024/001": "", "Inx-2024/0001": "",
	} {
		var issued []string
		for _, explanation := range listAllPages[api.Explanation](c, "/v1/explain?near=true&number="+url.QueryEscape(typed)+"&", 10) {
			if explanation.Status == api.StatusIssued {
				issued = append(issued, explanation.Number)
			}
		}
		if strings.Join(issued, ", ") != expected {
			t.Errorf("number=%q matched %q, expected %q", typed, issued, expected)
		}
	}
	assertEqual(t, len(listAllPages[api.Explanation](c, "/v1/explain?number=inv-2024/0001&", 10)), 0)
}

func TestGapsAreExportedAsCSV(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("bill", `{"format": "B{seq}"}`).requireSuccess()
	c.reserve("bill", `{}`).requireSuccess()
	c.post("/v1/sequences/bill/void", `{"number": "B1", "reason": "=SUM(A1)"}`).requireSuccess()
	c.post("/v1/sequences/bill/advance", `{"last": 9}`).requireSuccess()
	c.get("/v1/sequences/bill/gaps?format=csv").assertBodyContains("scope,per,period,first,last,cause,", ",1,1,voided,B1,", "'=SUM(A1)", ",2,9,advance,")
	c.get("/v1/sequences/missing/gaps?format=csv").requireProblem(api.CodeNotFound)
}
