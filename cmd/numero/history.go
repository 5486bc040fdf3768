package main

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"example.com/numero/client"
	"example.com/numero/cmd/numero/internal/definitions"
	"example.com/numero/cmd/numero/internal/terminal"
	"example.com/numero/httpapi/wire"
)

type revisionsCmd struct {
	sequenceArg
	connection
}

func (*revisionsCmd) Help() string {
	return formatHelp("The newest comes first. --json gives each whole definition.", "numero revisions orders")
}

func (c *revisionsCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	revisions, err := client.Collect(api.Revisions(ctx, c.Key))
	if err != nil {
		return err
	}
	changes, before := map[int]string{}, wire.Revision{Deleted: true}
	for _, r := range slices.Backward(revisions) {
		changes[r.Revision], before = describeRevision(before, r), r
	}
	return printList(term, c.JSON, iterateItems(revisions), "REVISION TIME CALLER ACTOR? CHANGE", func(r wire.Revision) []string {
		return []string{strconv.Itoa(r.Revision), formatInstant(r.Time), r.Caller, r.Actor, changes[r.Revision]}
	})
}

func describeRevision(before, after wire.Revision) string {
	switch {
	case after.Deleted:
		return "deleted"
	case before.Deleted:
		return "created as " + after.Definition.Format
	}
	var changes []string
	for _, change := range definitions.Diff(before.Definition, after.Definition) {
		changes = append(changes, change.String())
	}
	return strings.Join(changes, "; ")
}

type refusalsCmd struct {
	sequenceArg
	connection
}

func (*refusalsCmd) Help() string {
	return formatHelp("The last 100 are kept, and the newest comes first.", "numero refusals orders")
}

func (c *refusalsCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	return printList(term, c.JSON, api.Refusals(ctx, c.Key), "TIME CODE CALLER SCOPE? ACTOR? DETAIL", func(r wire.Refusal) []string {
		return []string{formatInstant(r.Time), string(r.Code), r.Caller, r.Scope, r.Actor, r.Detail}
	})
}

type activityCmd struct {
	sequenceArg
	timeWindow
	connection
}

func (*activityCmd) Help() string {
	return formatHelp("Idle hours are left out.", "numero activity orders --from 2024-03-01")
}

func (c *activityCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	return printList(term, c.JSON, api.Activity(ctx, c.Key, c.From, c.To), "HOUR ISSUED", func(a wire.Activity) []string {
		return []string{formatInstant(a.Hour), strconv.FormatInt(a.Issued, 10)}
	})
}
