package main

import (
	"testing"

	"example.com/numero/internal/testcluster"
)

// BenchmarkStartUp times whole processes of the real binary.
func BenchmarkStartUp(b *testing.B) {
	c := testcluster.Start(b, 3)
	numero := func(b *testing.B, args ...string) {
		if out, err := c.NewCommand(b.Context(), args...).CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, out)
		}
	}
	numero(b, "sequence", "create", "orders", "ORD-{seq:6}")
	for _, args := range [][]string{{"version"}, {"reserve", "orders"}} {
		b.Run(args[0], func(b *testing.B) {
			for b.Loop() {
				numero(b, args...)
			}
		})
	}
}
