package httpapi

import (
	"net/http"
	"testing"

	"example.com/numero/api"
	"example.com/numero/httpapi/wire"
)

func TestTokenCreationIsIdempotent(t *testing.T) {
	root := startSingleNode(t)
	const request = `{"name": "shop", "role": "read", "ttl": "30d"}`
	first := decodeResponse[api.Token](root.withIdempotencyKey("k").post("/v1/tokens", request))
	replayed := decodeResponse[api.Token](root.withIdempotencyKey("k").post("/v1/tokens", request).assertHeader(wire.HeaderReplayed, "true"))
	assertEqual(t, replayed, first)
	assertEqual(t, len(listAllPages[api.Token](root, "/v1/tokens?", 10)), 1)
	root.withToken(replayed.Token).get("/v1/whoami").assertBodyContains("shop")
	root.withIdempotencyKey("k").post("/v1/tokens", `{"name": "shop", "role": "admin"}`).requireProblem(api.CodeKeyReused)

	otherAdmin := root.withToken(root.createToken(`{"name": "other", "role": "admin"}`).Token)
	if decodeResponse[api.Token](otherAdmin.withIdempotencyKey("k").post("/v1/tokens", request)).Token == first.Token {
		t.Error("another creator obtained the secret by using the same key")
	}

	root.sendRequest(del, "/v1/tokens/"+first.ID, "").requireSuccess()
	root.withIdempotencyKey("k").post("/v1/tokens", request).requireStatus(http.StatusCreated)
	root.withToken(first.Token).get("/v1/whoami").requireProblem(api.CodeUnauthenticated)
}

func TestTenantCreation(t *testing.T) {
	root := startSingleNode(t)
	const request = `{"name": "acme"}`
	root.get("/v1/tenants/acme").requireProblem(api.CodeNotFound)
	created := decodeResponse[api.Tenant](root.withIdempotencyKey("k").post("/v1/tenants", request).requireStatus(http.StatusCreated))
	assertEqual(t, decodeResponse[api.Tenant](root.withIdempotencyKey("k").post("/v1/tenants", request).assertHeader(wire.HeaderReplayed, "true")), created)
	assertEqual(t, decodeResponse[api.Tenant](root.get("/v1/tenants/acme")), created)
	assertEqual(t, listAllPages[api.Tenant](root, "/v1/tenants?q=CM&", 10), []api.Tenant{created})
	assertEqual(t, len(listAllPages[api.Tenant](root, "/v1/tenants?q=globex&", 10)), 0)
	root.withIdempotencyKey("other").post("/v1/tenants", request).requireProblem(api.CodeConflict, "already exists")
	root.post("/v1/tenants", `{"name": "default"}`).requireProblem(api.CodeConflict, "already exists")
	root.post("/v1/tenants", `{"name": "a b"}`).requireProblem(api.CodeInvalidRequest)

	root.sendRequest(del, "/v1/tenants/acme", "").requireSuccess()
	root.get("/v1/tenants/acme").requireProblem(api.CodeNotFound)
	root.withIdempotencyKey("k").post("/v1/tenants", request).requireProblem(api.CodeConflict, "deleted")
}
