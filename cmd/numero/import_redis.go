package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.com/numero/client"
	"example.com/numero/cmd/numero/internal/migrate"
	"example.com/numero/cmd/numero/internal/redissource"
	"example.com/numero/cmd/numero/internal/terminal"
)

// redisFlags are the flags of an import from a running Redis.
type redisFlags struct {
	FromRedis string `group:"From Redis" placeholder:"URL" help:"Read the counters from this Redis primary, such as redis://HOST:6379/0, and not from a file. REDISCLI_AUTH can hold its password."`
	Match     string `group:"From Redis" placeholder:"PATTERN" help:"The keys to import, such as 'shipments:*'."`
	Fence     bool   `group:"From Redis" help:"First make each key fail every later INCR in Redis, so that both systems never issue one value."`
}

// Validate checks that exactly one source is given.
func (c *importCmd) Validate() error {
	switch {
	case (c.File == "") == (c.FromRedis == ""):
		return usagef("give either a file or --from-redis")
	case c.FromRedis == "" && (c.Match != "" || c.Fence):
		return usagef("--match and --fence need --from-redis")
	case c.FromRedis != "" && c.Match == "":
		return usagef("--from-redis needs --match, as in --match 'shipments:*'")
	case c.FromRedis != "" && c.Scope != "":
		return usagef("with --from-redis each key gives its scope; leave out --scope")
	}
	return nil
}

// redisImport is one run of `counter import --from-redis`.
type redisImport struct {
	*importCmd
	term    *terminal.Terminal
	api     *client.Client
	source  *redissource.Source
	mapping *redissource.Mapping
}

// importFromRedis changes neither system unless every key can be imported.
func (c *importCmd) importFromRedis(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	source, err := redissource.Open(c.FromRedis)
	if err != nil {
		return usageError{err}
	}
	defer source.Close()
	sequences, err := client.Collect(api.Sequences(ctx, client.SequenceFilter{}))
	if err != nil {
		return err
	}
	mapping, err := redissource.NewMapping(c.Match, sequences, c.Sequence)
	if err != nil {
		return err
	}
	run := redisImport{c, term, api, source, mapping}
	counters, err := run.readCounters(ctx)
	if err != nil {
		return err
	}
	plan, err := run.checkCounters(ctx, counters)
	if err != nil {
		return fmt.Errorf("%w; nothing was changed", err)
	}
	if c.Fence {
		if err := mapping.CheckNewScopesRefused(counters); err != nil {
			return err
		}
	} else {
		plan.Warnings = append(plan.Warnings, "without --fence Redis can issue further values, which Numero would repeat; stop its clients first")
	}
	if c.Fence && !c.DryRun {
		plan, err = run.fenceCounters(ctx, counters, plan)
		if err != nil {
			return err
		}
	}
	return c.applyPlan(ctx, term, api, plan)
}

func (r redisImport) readCounters(ctx context.Context) ([]redissource.Counter, error) {
	keys, err := r.source.ScanKeys(ctx, r.Match)
	if err != nil {
		return nil, err
	}
	if r.Fence {
		keys = r.mapping.AddUnscopedKeys(keys)
	}
	if len(keys) == 0 {
		return nil, fmt.Errorf("no key of the Redis at %s matches %q; check the pattern, and the database number in the URL", r.source.Address(), r.Match)
	}
	return r.source.ReadCounters(ctx, keys)
}

// checkCounters returns the plan for counters. It prints each problem by its key, and fails if there is one.
func (r redisImport) checkCounters(ctx context.Context, counters []redissource.Counter) (*migrate.Plan, error) {
	file := r.mapping.BuildFile(counters)
	file.HasCounts, file.ExactScopes = r.Counts, r.ExactScopes
	plan, err := checkImport(ctx, r.term, r.api, file)
	if err != nil || len(plan.Problems) == 0 {
		return plan, err
	}
	for _, problem := range plan.Problems[:min(len(plan.Problems), shownLines)] {
		r.term.Notef("key %q: %s", counters[problem.Line-1].Key, problem.Detail)
	}
	return nil, fmt.Errorf("%s cannot be imported", formatPlural(len(plan.Problems), "key"))
}

// fenceCounters asks first if a key is not fenced yet. It returns the plan for the fenced values.
func (r redisImport) fenceCounters(ctx context.Context, counters []redissource.Counter, preview *migrate.Plan) (*migrate.Plan, error) {
	unfenced := slices.DeleteFunc(slices.Clone(counters), func(c redissource.Counter) bool { return c.IsFenced })
	if len(unfenced) > 0 && !r.Yes {
		question := fmt.Sprintf("Fence %s in the Redis at %s? Every later INCR of them fails there.", formatPlural(len(unfenced), "key"), r.source.Address())
		if err := cmp.Or(printMoves(r.term.Aside(), preview.Counters, shownLines), r.term.Confirm(ctx, false, question)); err != nil {
			return nil, err
		}
	}
	fenced, err := r.source.FenceCounters(ctx, counters)
	var plan *migrate.Plan
	if err == nil {
		plan, err = r.checkCounters(ctx, fenced)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; keys may be fenced and not imported, so run the same command again", err)
	}
	r.term.Notef("Fenced %s; %d were fenced already.", formatPlural(len(unfenced), "key"), len(counters)-len(unfenced))
	return plan, nil
}
