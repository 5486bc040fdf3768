package numerotest_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"example.com/numero/api"
	"example.com/numero/client"
	"example.com/numero/numerotest"
)

// NumberGenerator is all that the application knows of numbering.
type NumberGenerator interface {
	Generate(ctx context.Context, key string) (string, error)
	GenerateN(ctx context.Context, key string, count int) ([]string, error)
}

type numeroGenerator struct{ client *client.Client }

func (g numeroGenerator) Generate(ctx context.Context, key string) (string, error) {
	return g.client.Reserve(ctx, key)
}

func (g numeroGenerator) GenerateN(ctx context.Context, key string, count int) ([]string, error) {
	return g.client.ReserveN(ctx, key, count)
}

func TestOrderNumbersRestartAtMidnight(t *testing.T) {
	t.Parallel()
	clock := numerotest.NewClock(time.Date(2024, 3, 15, 23, 59, 0, 0, time.UTC))
	numero := numerotest.New(t, numerotest.WithClock(clock))
	_, err := numero.PutSequence(t.Context(), "orders", api.Definition{Format: "{yyyyMMdd}-{seq:3}"})
	if err != nil {
		t.Fatal(err)
	}
	var generator NumberGenerator = numeroGenerator{numero}

	batch, err := generator.GenerateN(t.Context(), "orders", 2)
	if err != nil || !slices.Equal(batch, []string{"20240315-001", "20240315-002"}) {
		t.Fatalf("before midnight: %q, %v", batch, err)
	}
	clock.Advance(time.Minute)
	number, err := generator.Generate(t.Context(), "orders")
	if err != nil || number != "20240316-001" {
		t.Fatalf("after midnight: %q, %v", number, err)
	}
}
