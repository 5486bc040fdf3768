//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"strings"
	"time"

	"example.com/numero/api"
	"example.com/numero/client"
	"example.com/numero/internal/loadgen"
	"example.com/numero/internal/testcluster"
	"example.com/numero/scripts/compare/internal/system"
)

const (
	smallLedger = "small"
	// smallRecords is also the size of a ledger page.
	smallRecords = 100
)

type featuresCmd struct {
	repetition
	Records int    `default:"200000" help:"About how many records the large ledger has."`
	Only    string `placeholder:"TEXT" help:"Time only the features whose names hold this."`
}

type repetition struct {
	Repeat time.Duration `default:"400ms" help:"How long each feature is repeated through each interface. The median counts."`
}

func (f *featuresCmd) Run(ctx context.Context, b *bench) error {
	if f.Only != "" && b.page != "" {
		return errors.New("--write takes every feature: leave out --only")
	}
	numero := b.newNumero()
	var report string
	if err := b.withCluster(ctx, numero, false, func(cluster *system.Cluster) error {
		driver, err := numero.NewDriver(ctx, plain256.workload, plain256.callers)
		if err != nil {
			return err
		}
		if _, err := loadgen.Run(ctx, driver, loadgen.Plan{MinRequests: int64(f.Records)}); err != nil {
			return err
		}
		features, err := prepareFeatures(ctx, numero.Admin)
		if err != nil {
			return err
		}
		features = slices.DeleteFunc(features, func(one feature) bool { return !strings.Contains(one.name, f.Only) })
		if len(features) == 0 {
			return fmt.Errorf("no feature's name holds %q", f.Only)
		}
		report, err = f.timeFeatures(ctx, cluster, numero, features)
		return err
	}); err != nil {
		return err
	}
	return b.publish("features", report)
}

// prepareFeatures makes the sequences that the features use, beside the large one.
func prepareFeatures(ctx context.Context, admin *client.Client) ([]feature, error) {
	for key, definition := range map[string]api.Definition{
		smallLedger: system.WithOrderFormat(api.Definition{}),
		"counted":   system.WithOrderFormat(api.Definition{}),
		"random":    {Format: "R-{random:12:alnum}"},
		"uuid":      {Format: "{uuid}"},
		"imported":  {Format: importPrefix + "{seq}"},
	} {
		if _, err := admin.PutSequence(ctx, key, definition); err != nil {
			return nil, err
		}
	}
	for range smallRecords {
		if _, err := admin.Reserve(ctx, smallLedger); err != nil {
			return nil, err
		}
	}
	small, err := ledgerFeatures(ctx, admin, smallLedger)
	large, largeErr := ledgerFeatures(ctx, admin, system.PlainSequence)
	return slices.Concat([]feature{startUp}, listReserveFeatures(), small, large, []feature{backup}, importFeatures()), errors.Join(err, largeErr)
}

// A way is one interface. It readies a call, outside the timing, or gives nil if it cannot make it.
type way func(call) func() (items int, err error)

// timeFeatures times one caller's use of each feature through each interface.
func (r repetition) timeFeatures(ctx context.Context, cluster *system.Cluster, numero *system.Numero, features []feature) (string, error) {
	overHTTP := func(node int) way {
		return func(c call) func() (int, error) {
			if c.path == "" {
				return nil
			}
			return func() (int, error) {
				var size byteCount
				_, err := numero.Nodes[node].Send(ctx, testcluster.Request{Method: c.method, Path: c.path, Token: &numero.AdminToken, Body: c.body, Response: &size})
				return int(size), err
			}
		}
	}
	throughClient := func(c call) func() (int, error) {
		if c.client == nil {
			return nil
		}
		return func() (int, error) { return c.client(ctx, numero.Admin) }
	}
	asCommand := func(c call) func() (int, error) {
		command := system.NewCommand(ctx, append([]string{cluster.Programs.Numero}, c.args...)...)
		command.Env = append(command.Env, "NUMERO_URL="+numero.Nodes[cluster.LeaderIndex].URL(), "NUMERO_TOKEN="+numero.AdminToken)
		var printed byteCount
		var stderr strings.Builder
		command.Stdin, command.Stdout, command.Stderr = strings.NewReader(c.stdin), &printed, &stderr
		return func() (int, error) {
			if err := command.Run(); err != nil {
				return 0, fmt.Errorf("%s: %w: %s", command, err, &stderr)
			}
			return int(printed), nil
		}
	}

	t := newTable("Feature", "HTTP at the leader", "HTTP at a follower", "Go client", "Command line")
	for _, f := range features {
		cells := []string{f.name}
		for i, w := range []way{overHTTP(cluster.LeaderIndex), overHTTP(cluster.GetNodeIndex(1)), throughClient, asCommand} {
			elapsed, err := r.timeOne(f, w)
			if err != nil {
				return "", fmt.Errorf("%s, %s: %w", f.name, t.head[1+i], err)
			}
			cells = append(cells, elapsed)
		}
		log.Print(strings.Join(cells, "  "))
		t.addRow(cells...)
	}
	return t.String(), nil
}

func (r repetition) timeOne(f feature, w way) (string, error) {
	var times []time.Duration
	for start := time.Now(); len(times) == 0 || time.Since(start) < r.Repeat; {
		c := f.next()
		run := w(c)
		if run == nil {
			return "", nil
		}
		sent := time.Now()
		got, err := run()
		times = append(times, time.Since(sent))
		if err != nil {
			return "", err
		}
		if got < max(1, c.items) {
			return "", fmt.Errorf("the answer is too short for %d items", max(1, c.items))
		}
	}
	return formatDuration(computeMedian(times)), nil
}

// byteCount is a writer that only counts.
type byteCount int

func (n *byteCount) Write(p []byte) (int, error) {
	*n += byteCount(len(p))
	return len(p), nil
}
