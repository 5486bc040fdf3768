// This program calls a node through the client that oapi-codegen generates from
// its /openapi.yaml. scripts/check-generated-clients runs it in a temporary module.
package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"os"
	"slices"

	"generated/numero"
)

func requireSuccess[T any](response T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return response
}

func requireCondition(condition bool, step string, body []byte) {
	if !condition {
		log.Fatalf("%s: unexpected response %s", step, body)
	}
}

func addToken(_ context.Context, request *http.Request) error {
	request.Header.Set("Authorization", "Bearer "+os.Getenv("NUMERO_TOKEN"))
	return nil
}

func main() {
	ctx := context.Background()
	client := requireSuccess(numero.NewClientWithResponses(os.Getenv("NUMERO_URL"), numero.WithRequestEditorFn(addToken)))

	created := requireSuccess(client.PutSequenceWithResponse(ctx, "go", nil, numero.SequenceInput{Format: "GO-{seq}"}))
	requireCondition(created.JSON201 != nil && created.JSON201.Revision == 1, "define", created.Body)

	for _, expectedReplayed := range []string{"", "true"} {
		reserved := requireSuccess(client.ReserveWithResponse(ctx, "go", &numero.ReserveParams{IdempotencyKey: new("go-once")}, numero.Draw{Count: new(2)}))
		requireCondition(reserved.JSON200 != nil && slices.Equal(reserved.JSON200.Numbers, []string{"GO-1", "GO-2"}), "reserve", reserved.Body)
		requireCondition(reserved.HTTPResponse.Header.Get("Idempotent-Replayed") == expectedReplayed, "replay", reserved.Body)
	}

	ledger := requireSuccess(client.ListLedgerWithResponse(ctx, "go", nil))
	requireCondition(ledger.JSON200 != nil && len(ledger.JSON200.Items) == 1 && ledger.JSON200.Items[0].Count == 2, "ledger", ledger.Body)

	missing := requireSuccess(client.ReserveWithResponse(ctx, "missing", nil, numero.Draw{}))
	problem := missing.ApplicationproblemJSONDefault
	requireCondition(problem != nil && problem.Code == "not_found", "problem", missing.Body)

	fmt.Println("The generated Go client works.")
}
