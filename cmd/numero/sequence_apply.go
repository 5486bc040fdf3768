package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"example.com/numero/client"
	"example.com/numero/cmd/numero/internal/definitions"
	"example.com/numero/cmd/numero/internal/terminal"
	"example.com/numero/httpapi/wire"
)

// definitionsInFlight lets the cluster commit many definitions with one sync.
const definitionsInFlight = 16

// revision is what a write does to a sequence.
type revision struct {
	Key string `json:"key"`
	// Action is create, update or none.
	Action   string               `json:"action"`
	Changes  []definitions.Change `json:"changes,omitempty"`
	Warnings []wire.Warning       `json:"warnings,omitempty"`
}

// newRevision takes a zero Sequence for one that does not exist.
func newRevision(from, to wire.Sequence) revision {
	r := revision{Key: to.Key, Action: "update", Changes: definitions.Diff(from.Definition, to.Definition), Warnings: to.Warnings}
	switch {
	case from.Revision == 0:
		r.Action, r.Changes = "create", definitions.Diff(wire.Definition{}, definitions.WithoutDefaults(to.Definition))
	case len(r.Changes) == 0:
		r.Action = "none"
	}
	return r
}

func (r revision) print(term *terminal.Terminal, dryRun bool) error {
	verb := map[string]string{"create": "Created", "update": "Updated", "none": "Unchanged:"}[r.Action]
	if dryRun && r.Action != "none" {
		verb = "Would " + r.Action
	}
	lines := []string{verb + " " + r.Key}
	for _, change := range r.Changes {
		if r.Action == "create" {
			lines = append(lines, "  "+change.Field+": "+change.New)
		} else {
			lines = append(lines, "  "+change.String())
		}
	}
	return term.Lines(lines)
}

type sequenceApplyCmd struct {
	File    string   `arg:"" predictor:"file" help:"YAML or JSON; - is standard input."`
	DryRun  bool     `help:"Check the file and show the changes, and save nothing."`
	Restart []string `placeholder:"KEY" help:"Start new counters for these sequences, if the file changes their formats."`
	attribution
	connection
}

func (*sequenceApplyCmd) Help() string {
	return formatHelp(`Each definition is checked before the first is saved. A field that is left out takes its default. Sequences that the file does not name stay as they are.

	sequences:
	  orders:
	    format: "ORD-{yyyyMMdd}-{seq:6}"
	    timezone: Europe/Berlin`,
		"numero sequence apply sequences.yaml --dry-run", "numero sequence apply sequences.yaml")
}

func (c *sequenceApplyCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	entries, err := readInput(term, c.File, definitions.Read)
	if err != nil {
		return err
	}
	current := map[string]wire.Sequence{}
	for sequence, err := range api.Sequences(ctx, client.SequenceFilter{}) {
		if err != nil {
			return err
		}
		current[sequence.Key] = sequence
	}
	revisions := make([]revision, len(entries))
	put := func(dryRun bool) error {
		return forEachEntry(term, entries, func(i int, entry definitions.Entry) error {
			if revisions[i].Action == "none" {
				return nil
			}
			before := current[entry.Key]
			options := putOptions(before.Revision, dryRun, c.toWire())
			if slices.Contains(c.Restart, entry.Key) && before.Format != entry.Format {
				options = append(options, client.Restart())
			}
			after, err := api.PutSequence(ctx, entry.Key, entry.Definition, options...)
			revisions[i] = newRevision(before, after)
			return err
		})
	}
	if err := put(true); err != nil {
		return fmt.Errorf("%w; nothing was changed", err)
	}
	if !c.DryRun {
		if err := put(false); err != nil {
			return fmt.Errorf("%w; other definitions may have been saved, so fix this and apply the file again", err)
		}
	}
	return c.print(term, revisions)
}

// forEachEntry returns the last refusal of the file and prints the others. Any other error ends it.
func forEachEntry(term *terminal.Terminal, entries []definitions.Entry, do func(int, definitions.Entry) error) error {
	refusals := make([]error, len(entries))
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(definitionsInFlight)
	for i, entry := range entries {
		if failed.Err() != nil {
			break
		}
		group.Go(func() error {
			err := do(i, entry)
			if err == nil {
				return nil
			}
			err = fmt.Errorf("line %d: %s: %w", entry.Line, entry.Key, err)
			if exitCode(err) != exitFailed {
				return err
			}
			refusals[i] = err
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	var last error
	for _, refusal := range refusals {
		if refusal != nil {
			reportError(term, last)
		}
		last = cmp.Or(refusal, last)
	}
	return last
}

func (c *sequenceApplyCmd) print(term *terminal.Terminal, revisions []revision) error {
	if c.JSON {
		return term.JSON(revisions)
	}
	counts := map[string]int{}
	for _, r := range revisions {
		if counts[r.Action]++; r.Action == "none" {
			continue
		}
		for _, warning := range r.Warnings {
			term.Notef("warning: %s: %s", r.Key, warning.Detail)
		}
		if err := r.print(term, c.DryRun); err != nil {
			return err
		}
	}
	return term.Printf("%d new, %d changed, %d unchanged.", counts["create"], counts["update"], counts["none"])
}

type sequenceExportCmd struct {
	Keys     []string `arg:"" name:"key" optional:"" help:"The sequences; by default all."`
	Category string   `help:"Only this category."`
	connection
}

func (*sequenceExportCmd) Help() string {
	return formatHelp("It prints YAML, or with --json JSON, and leaves out fields that are at their defaults. Counters are not part of it.",
		"numero sequence export > sequences.yaml", "numero sequence export orders | numero sequence apply - --tenant staging")
}

func (c *sequenceExportCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	sequences := api.Sequences(ctx, client.SequenceFilter{Category: c.Category})
	if len(c.Keys) > 0 {
		sequences = func(yield func(wire.Sequence, error) bool) {
			for _, key := range c.Keys {
				if !yield(api.Sequence(ctx, key)) {
					return
				}
			}
		}
	}
	file := definitions.File{Sequences: map[string]wire.Definition{}}
	for sequence, err := range sequences {
		if err != nil {
			return err
		}
		file.Sequences[sequence.Key] = definitions.WithoutDefaults(sequence.Definition)
	}
	if c.JSON {
		return term.JSON(file)
	}
	return file.WriteYAML(term.Out)
}
