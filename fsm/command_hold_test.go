package fsm

import (
	"testing"
	"time"

	"example.com/numero/internal/errorcode"
)

func TestLiveHoldsOfATokenAreBounded(t *testing.T) {
	machine := newOrders(t)
	token := Token{Hash: TokenHash{1}, Name: "form", Role: "hold"}
	machine.applyOperation(&CreateToken{Token: token})
	takeHold := func(holder string) errorcode.Code {
		op := &Hold{Item: ReserveItem{Sequence: "orders", Holder: holder}, TTL: 1000, MaxLiveHolds: 2}
		result := machine.applyCommands((&Command{Token: token.Hash.ID(), Tenant: machine.tenant, Operation: op}).Encode(Version))[0]
		if result.Error != nil {
			return result.Error.Code
		}
		return ""
	}
	assertEqual(t, "two holds", takeHold("ann")+takeHold("bob"), "")
	assertEqual(t, "a third", takeHold("cy"), errorcode.RateLimited)
	assertEqual(t, "a renewal", takeHold("ann"), "")

	machine.applyOperation(&Reserve{Items: []ReserveItem{{Sequence: "orders", Count: 1, Holder: "ann", Number: "A1"}}})
	assertEqual(t, "a hold after a confirm", takeHold("cy"), "")
	assertEqual(t, "one more", takeHold("dee"), errorcode.RateLimited)

	machine.now = machine.now.Add(time.Second)
	machine.runDueTicks()
	assertEqual(t, "two holds after expiry", takeHold("dee")+takeHold("eve"), "")
	assertEqual(t, "next number, since a rejected hold consumes none", machine.reserveNext("orders"), "A6")
}
