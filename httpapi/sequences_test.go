package httpapi

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"example.com/numero/httpapi/wire"
)

func TestDefinitionsAndTheirRevisions(t *testing.T) {
	c := startSingleNode(t)
	const path = "/v1/sequences/s"
	c.sendRequest(put, path+"?dry_run=true", `{"format": "{seq}"}`).requireStatus(http.StatusCreated).assertBodyContains(`"max_length":128`)
	c.withHeader("If-Match", "*").defineSequence("s", `{"format": "{seq}"}`).requireProblem(wire.CodePreconditionFailed)
	c.withHeader("If-None-Match", "*").defineSequence("s", `{"format": "{seq}"}`).requireStatus(http.StatusCreated).assertHeader("ETag", `"1"`)
	c.withHeader("If-None-Match", "*").defineSequence("s", `{"format": "{seq}"}`).requireProblem(wire.CodePreconditionFailed)
	c.defineSequence("s", c.get(path).Body.String()).requireStatus(http.StatusOK).assertHeader("ETag", `"1"`)
	c.withHeader("If-Match", `"1"`).sendRequest(put, path+"?actor=u7", `{"format": "A{seq}", "max": 10}`).assertHeader("ETag", `"2"`)
	c.withHeader("If-Match", `"1"`).defineSequence("s", `{"format": "B{seq}"}`).requireProblem(wire.CodePreconditionFailed, "revision 2")
	c.reserve("s", "").assertNumbers("A1")
	c.get(path).assertBodyContains(`"next":"A2"`, `"max_used":0.1`, `"used":true`)
	c.get("/metrics").assertBodyContains(`numero_sequence_max_used_ratio{sequence="s",tenant="default"} 0.1`, "numero_numbers_issued_total 1")

	c.sendRequest(del, path, "").requireProblem(wire.CodeConflict, "force=true")
	c.sendRequest(del, path+"?force=true", "").requireStatus(http.StatusNoContent)
	c.get(path).requireProblem(wire.CodeNotFound)
	c.get(path + "/explain?number=A1").assertBodyContains(`"status":"issued"`)
	c.defineSequence("s", `{"format": "A{seq}", "actor": "u8"}`).requireStatus(http.StatusCreated).assertBodyContains(`"next":"A2"`)
	assertEqual(t, convertSlice(listAllPages[wire.Revision](c, path+"/revisions?", 3), func(r wire.Revision) string { return fmt.Sprintf("%d %t %s", r.Revision, r.Deleted, r.Actor) }),
		[]string{"4 false u8", "3 true ", "2 false u7", "1 false "})
}

func TestEveryDefinitionCanBeSentBack(t *testing.T) {
	c := startSingleNode(t)
	for i, definition := range []string{
		`{"format": "{random:8:alnum}"}`, `{"format": "{uuid}", "scoped": true, "new_scopes": "refuse", "ledger": false}`,
		`{"format": "{$a}{fy}{seq:3}", "vars": {"a": {"length": 2, "charset": "upper"}}, "per": ["a"], "fiscal_start_month": 4, "retention": "90d"}`,
		`{"format": "T{seq:2}", "reset": "weekly", "week_start": "sunday", "start": 0, "max": 99, "overflow": "wrap", "allow_repeats": true, "future_days": 0}`,
	} {
		key := fmt.Sprint("s", i)
		saved := c.defineSequence(key, definition).requireSuccess().Body.String()
		assertEqual(t, c.defineSequence(key, saved).Body.String(), saved)
	}
}

func TestListsFilterAndPage(t *testing.T) {
	c := startSingleNode(t)
	for i := range 7 {
		c.defineSequence(fmt.Sprint("s", i), fmt.Sprintf(`{"format": "{seq}", "name": "Счёт %d", "category": "c%d", "enabled": %t}`, i, i%3, i != 4)).requireSuccess()
	}
	c.sendRequest(del, "/v1/sequences/s6", "").requireSuccess()
	for query, expected := range map[string]string{"": "[s0 s1 s2 s3 s4 s5]", "category=c1": "[s1 s4]", "enabled=false": "[s4]", "q=3+СЧЁТ": "[s3]"} {
		assertEqual(t, fmt.Sprint(convertSlice(listAllPages[wire.Sequence](c, "/v1/sequences?"+query, 2), func(s wire.Sequence) string { return s.Key })), expected)
	}
	assertEqual(t, listAllPages[string](c, "/v1/categories?", 2), []string{"c0", "c1", "c2"})
}

func TestCountersMoveOnlyForward(t *testing.T) {
	c := startSingleNode(t)
	const path = "/v1/sequences/s"
	c.defineSequence("s", `{"format": "{$shop}-{$till}-{yyyy}-{seq}", "per": ["shop"], "scoped": true, "new_scopes": "refuse"}`).requireSuccess()
	const reserveBody = `{"scope": "é", "vars": {"shop": "A", "till": "1"}}`
	c.reserve("s", reserveBody).requireProblem(wire.CodeConflict, "new scopes")
	c.post(path+"/scopes", `{"scope": "e\u0301"}`).assertBodyContains(`{"scope":"é","enabled":true}`)
	c.post(path+"/advance", `{"scope": "é", "vars": {"shop": "a"}, "last": 900, "dry_run": true}`).assertBodyContains(`"changed":true`)
	c.post(path+"/advance?dry_run=true", `{"scope": "é", "vars": {"shop": "a"}, "last": 900}`).assertBodyContains(`"changed":true`)
	c.post(path+"/advance", `{"scope": "é", "vars": {"shop": "a"}, "last": 40}`).assertBodyContains(`"changed":true,"last":"40","period":"2024"`)
	c.post(path+"/advance", `{"scope": "é", "number": "A-9-2024-7"}`).assertBodyContains(`"changed":false,"previous":"40","last":"40"`)
	c.post(path+"/advance", `{"scope": "é"}`).requireProblem(wire.CodeInvalidRequest, "either last or number")
	for range 2 {
		c.withIdempotencyKey("k").post(path+"/claim", `{"scope": "é", "number": "A-1-2024-42"}`).assertBodyContains(`"status":"claimed","value":"42"`)
	}
	c.post(path+"/claim", `{"scope": "é", "number": "A-1-2024-40"}`).requireProblem(wire.CodeConflict, "passed")
	c.reserve("s", reserveBody).assertNumbers("A-1-2024-41")
	c.reserve("s", reserveBody).assertNumbers("A-1-2024-43")
	c.get(path + "/counters?scope=%C3%A9").assertBodyContains(`"last":"43"`)
	c.get(path + "/gaps").assertBodyContains(`"first":"1","last":"40","cause":"advance"`)
	c.post(path+"/close", `{"through": "2024-02-29", "scope": "é"}`).requireSuccess()
	c.post(path+"/scopes", `{"scope": "é", "enabled": false}`).requireSuccess()
	c.get(path + "/scopes").assertBodyContains(`"enabled":false,"closed_through":"2024-02-29"`)

	c.defineSequence("codes", `{"format": "{random:6}"}`).requireSuccess()
	c.post("/v1/sequences/codes/advance", `{"number": "123456"}`).requireProblem(wire.CodeInvalidRequest, "import or claim")
}

func TestImportIsAllOrNothingAndCanBeRepeated(t *testing.T) {
	c := startSingleNode(t)
	const path, good = "/v1/sequences/s/import", `{"number": "2023-005", "reference": "doc"}, {"number": "2023-002"}, {"last": "7"}`
	c.defineSequence("s", `{"format": "{yyyy}-{seq:3}"}`).requireSuccess()
	assertEqual(t, c.post(path, `{"rows": [`+good+`, {"number": "X"}]}`).requireProblem(wire.CodeInvalidRequest).Item, new(3))
	plan := decodeResponse[wire.Import](c.post(path, `{"dry_run": true, "rows": [{"number": "X"}, `+good+`, {"number": "2023-006", "reference": "doc"}]}`))
	assertEqual(t, fmt.Sprint(plan.Imported, plan.RowCounters, plan.RowValues, len(plan.Problems)), "3 [-1 0 0 1 -1] [0 5 2 7 0] 2")
	c.get("/v1/sequences/s/counters").assertBodyContains("[]")

	c.post(path, `{"rows": [`+good+`]}`).assertBodyContains(`"imported":3,"known":0`)
	c.post(path, `{"rows": [`+good+`]}`).assertBodyContains(`"imported":0,"known":3`)
	c.reserve("s", "").assertNumbers("2024-008")
	c.reserve("s", `{"reference": "doc"}`).assertNumbers("2023-005")
	assertEqual(t, convertSlice(listAllPages[wire.Counter](c, "/v1/sequences/s/counters?order=desc", 1), func(c wire.Counter) string { return c.Period }), []string{"2024", "2023"})
}

func TestAnEditIsAnsweredWithItsOwnRevision(t *testing.T) {
	c := startSingleNode(t)
	var etags sync.Map
	var group sync.WaitGroup
	for editor := range 4 {
		group.Go(func() {
			for i := range 100 {
				name := fmt.Sprintf(`"name":"%d/%d"`, editor, i)
				if answer := c.defineSequence("s", `{"format": "{seq}", `+name+`}`); answer.Code != http.StatusTooManyRequests {
					if other, taken := etags.Swap(answer.assertBodyContains(name).Header().Get("ETag"), name); taken {
						t.Errorf("%s and %s got one ETag", other, name)
					}
				}
			}
		})
	}
	group.Wait()
}
