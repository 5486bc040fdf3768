package client_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"example.com/numero/client"
	"example.com/numero/httpapi/wire"
)

func Example() {
	ctx := context.Background()
	c, err := client.New(newTenant()) // client.Config{URLs: ..., Token: ...}
	if err != nil {
		log.Fatal(err)
	}
	// The same definition again changes nothing, so this can run at every start.
	if _, err := c.PutSequence(ctx, "orders", wire.Definition{Format: "ORD-{yyyyMMdd}-{seq:6}"}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(c.Reserve(ctx, "orders", client.Date("2024-03-15")))
	// Output: ORD-20240315-000001 <nil>
}

// withBills connects to a cluster that has the sequence "bills".
func withBills() (context.Context, *client.Client) {
	c := must(client.New(newTenant()))
	must(c.PutSequence(context.Background(), "bills", wire.Definition{Format: "B-{seq:3}", Max: new(wire.Value(999))}))
	return context.Background(), c
}

func ExampleReference() {
	ctx, c := withBills()
	for _, order := range []string{"order-17", "order-18", "order-17"} {
		fmt.Println(c.Reserve(ctx, "bills", client.Reference(order)))
	}
	// Output:
	// B-001 <nil>
	// B-002 <nil>
	// B-001 <nil>
}

func ExampleClient_ReserveN() {
	ctx, c := withBills()
	_, err := c.ReserveN(ctx, "bills", 1000)
	fmt.Println(errors.Is(err, client.ErrExhausted))
	fmt.Println(c.ReserveN(ctx, "bills", 3))
	// Output:
	// true
	// [B-001 B-002 B-003] <nil>
}

// A form shows a held number. Saving it confirms that number and numbers its rows, all or nothing.
func ExampleClient_ReserveAll() {
	ctx, c := withBills()
	hold, err := c.Hold(ctx, "bills", wire.HoldRequest{Holder: "form-81"})
	if err != nil {
		log.Fatal(err)
	}
	saved, err := c.ReserveAll(ctx, wire.ItemsRequest{Items: []wire.Item{
		{Sequence: "bills", Holder: "form-81", Number: hold.Number},
		{Sequence: "bills", Count: new(2)},
	}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(saved[0].Numbers, saved[1].Numbers)
	// Output: [B-001] [B-002 B-003]
}

func ExampleClient_Ledger() {
	ctx, c := withBills()
	number, err := c.Reserve(ctx, "bills", client.Actor("clerk-4"))
	if err != nil {
		log.Fatal(err)
	}
	for record, err := range c.Ledger(ctx, "bills", client.LedgerFilter{Actor: "clerk-4"}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(record.Kind, record.Number, record.Number == number)
	}
	// Output: issued B-001 true
}

func ExampleClient_Prefetch() {
	ctx, c := withBills()
	stock, err := c.Prefetch("bills", 6)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(stock.Next(ctx))
	fmt.Println("unused:", stock.Close())
	// Output:
	// B-001 <nil>
	// unused: [B-002 B-003 B-004 B-005 B-006]
}
