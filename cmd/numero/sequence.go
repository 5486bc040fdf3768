package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"example.com/numero/client"
	"example.com/numero/cmd/numero/internal/definitions"
	"example.com/numero/cmd/numero/internal/terminal"
	"example.com/numero/httpapi/wire"
)

type sequenceCommands struct {
	List    sequenceListCmd    `cmd:"" help:"List sequences."`
	Get     sequenceGetCmd     `cmd:"" help:"Show a sequence."`
	Create  sequenceCreateCmd  `cmd:"" help:"Define a new sequence."`
	Update  sequenceUpdateCmd  `cmd:"" help:"Change some fields of a definition."`
	Disable sequenceDisableCmd `cmd:"" help:"Stop a sequence from issuing."`
	Enable  sequenceEnableCmd  `cmd:"" help:"Let it issue again."`
	Delete  sequenceDeleteCmd  `cmd:"" help:"Delete a sequence. Its counters stay."`
	Apply   sequenceApplyCmd   `cmd:"" help:"Create and update sequences from a YAML or JSON file."`
	Export  sequenceExportCmd  `cmd:"" help:"Print definitions as a file for apply."`
}

func (*sequenceCommands) Help() string {
	return formatHelp("", "numero sequence create orders 'ORD-{yyyyMMdd}-{seq:6}'", "numero sequence list")
}

type sequenceListCmd struct {
	Text     string `arg:"" optional:"" help:"Text to look for."`
	Category string `help:"Only this category."`
	Enabled  *bool  `negatable:"" help:"Only those that are enabled, or are not."`
	connection
}

func (*sequenceListCmd) Help() string {
	return formatHelp("NEXT is empty where it depends on a scope or a variable.", "numero sequence list", "numero sequence list invoice --no-enabled")
}

func (c *sequenceListCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	sequences := api.Sequences(ctx, client.SequenceFilter{Text: c.Text, Category: c.Category, Enabled: c.Enabled})
	return printList(term, c.JSON, sequences, "KEY FORMAT RESET ENABLED ISSUED MAX-USED? NEXT", func(s wire.Sequence) []string {
		return []string{s.Key, s.Format, s.ResolvedReset, yesNo(s.Enabled == nil || *s.Enabled), s.Issued.String(), formatPercent(s.MaxUsed), s.Next}
	})
}

type sequenceGetCmd struct {
	sequenceArg
	connection
}

func (*sequenceGetCmd) Help() string { return formatHelp("", "numero sequence get orders") }

func (c *sequenceGetCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	s, err := api.Sequence(ctx, c.Key)
	if err != nil {
		return err
	}
	if c.JSON {
		return term.JSON(s)
	}
	facts := term.Table()
	facts.Row("key", s.Key)
	for _, field := range definitions.Diff(wire.Definition{}, s.Definition) {
		if field.Field == "reset" && field.New != s.ResolvedReset {
			field.New += " (" + s.ResolvedReset + ")"
		}
		facts.Row(field.Field, field.New)
	}
	facts.Row()
	facts.Row("revision", strconv.Itoa(s.Revision))
	facts.Row("updated", formatInstant(s.UpdatedAt))
	facts.Row("issued", s.Issued.String())
	facts.Row("last issued", formatInstant(s.LastIssuedAt))
	facts.Row("next", s.Next)
	if s.MaxUsed != nil {
		facts.Row("max used", formatPercent(s.MaxUsed))
	}
	if s.ClosedThrough != "" {
		facts.Row("closed through", s.ClosedThrough)
	}
	if s.Floor > 0 {
		facts.Row("floor", s.Floor.String())
	}
	return facts.Flush()
}

type sequenceCreateCmd struct {
	sequenceArg
	FormatArg string `arg:"" name:"format" optional:"" help:"What its numbers look like. Put it in single quotes."`
	DryRun    bool   `help:"Check the definition, and save nothing."`
	definitionFlags
	attribution
	connection
}

func (*sequenceCreateCmd) Help() string {
	return formatHelp("Text outside braces is literal. A format takes one of {seq:6}, {random:8} and {uuid}, and any of {yyyy} {yy} {MM} {dd} {HH} {mm} {ss} "+
		"{quarter} {isoyear} {isoweek} {fy} {fyend} {$variable} {check:luhn}; docs/formats.md has more. One that could print a number twice is refused, with an example.",
		"numero sequence create orders 'ORD-{yyyyMMdd}-{seq:6}' --timezone Asia/Shanghai",
		"numero sequence create invoices 'INV-{yyyy}-{seq:5}' --scoped",
		"numero sequence create serials '{$sku}-{seq:3}' --per sku")
}

func (c *sequenceCreateCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	definition := c.applyEdits(wire.Definition{})
	definition.Format = cmp.Or(c.FormatArg, definition.Format)
	if definition.Format == "" {
		return usagef("give a format, as in: numero sequence create %s 'ORD-{yyyyMMdd}-{seq:6}'", c.Key)
	}
	saved, err := api.PutSequence(ctx, c.Key, definition, putOptions(0, c.DryRun, c.toWire())...)
	if errors.Is(err, client.ErrPreconditionFailed) && !errors.Is(err, client.ErrOutcomeUnknown) {
		return fmt.Errorf(`%s exists already; change it with "numero sequence update", or keep it in a file for "numero sequence apply"`, c.Key)
	} else if err != nil {
		return err
	}
	printServerWarnings(term, saved.Warnings)
	verb, next := "Created", ""
	if c.DryRun {
		verb = "Would create"
	}
	if saved.Next != "" {
		next = " Its next number is " + saved.Next + "."
	}
	return printResult(term, c.JSON, saved, "%s %s.%s", verb, c.Key, next)
}

// putOptions keep a write from undoing another's: the sequence must be at the revision, or at 0 absent.
func putOptions(revision int, dryRun bool, by wire.Attribution) []client.PutOption {
	options := []client.PutOption{client.IfRevision(revision), client.By(by)}
	if revision == 0 {
		options[0] = client.IfAbsent()
	}
	if dryRun {
		options = append(options, client.DryRun())
	}
	return options
}

// sequenceEdit holds what the commands that change a definition share.
type sequenceEdit struct {
	sequenceArg
	DryRun bool `help:"Check and show the change, and save nothing."`
	attribution
	connection
	// extraOptions are added to the PUT.
	extraOptions []client.PutOption
}

func (c *sequenceEdit) applyChange(ctx context.Context, term *terminal.Terminal, api *client.Client, flags definitionFlags, unset ...string) error {
	current, err := api.Sequence(ctx, c.Key)
	if err != nil {
		return err
	}
	definition := definitions.WithoutDefaults(current.Definition)
	for _, field := range unset {
		if err := definitions.Unset(&definition, field); err != nil {
			return usagef("--unset: %w", err)
		}
	}
	saved, err := api.PutSequence(ctx, c.Key, flags.applyEdits(definition), append(putOptions(current.Revision, c.DryRun, c.toWire()), c.extraOptions...)...)
	if err != nil {
		return err
	}
	printServerWarnings(term, saved.Warnings)
	if c.JSON {
		return term.JSON(saved)
	}
	return newRevision(current, saved).print(term, c.DryRun)
}

type sequenceUpdateCmd struct {
	sequenceEdit
	Unset   []string `placeholder:"FIELD" help:"Put fields back to their defaults."`
	Restart bool     `help:"Start new counters, so that any field can change. The format needs a new prefix."`
	definitionFlags
}

func (*sequenceUpdateCmd) Help() string {
	return formatHelp("Counters go on where they are. An edit that could repeat a number is refused, with an example.",
		"numero sequence update orders --format 'ORD-{yyyyMMdd}-{seq:8}'", "numero sequence update orders --unset max --dry-run")
}

func (c *sequenceUpdateCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	if !c.hasEdits() && len(c.Unset) == 0 {
		return usagef("give a field to change, such as --format or --max")
	}
	if c.Restart {
		c.extraOptions = []client.PutOption{client.Restart()}
	}
	return c.applyChange(ctx, term, api, c.definitionFlags, c.Unset...)
}

type sequenceDisableCmd struct{ sequenceEdit }

func (*sequenceDisableCmd) Help() string { return formatHelp("", "numero sequence disable orders") }

func (c *sequenceDisableCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	return c.applyChange(ctx, term, api, definitionFlags{Enabled: new(false)})
}

type sequenceEnableCmd struct{ sequenceEdit }

func (*sequenceEnableCmd) Help() string { return formatHelp("", "numero sequence enable orders") }

func (c *sequenceEnableCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	return c.applyChange(ctx, term, api, definitionFlags{Enabled: new(true)})
}

type sequenceDeleteCmd struct {
	sequenceArg
	Force bool `help:"Delete it even though it has been used. Asks first."`
	consent
	attribution
	connection
}

// deletion is the JSON result of a delete.
type deletion struct {
	Deleted string `json:"deleted"`
}

func (*sequenceDeleteCmd) Help() string {
	return formatHelp("A sequence that is made again under the same key goes on counting.", "numero sequence delete drafts", "numero sequence delete orders --force")
}

func (c *sequenceDeleteCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	if err := term.Confirm(ctx, c.Yes || !c.Force, fmt.Sprintf("Delete %s? Its callers will get not_found.", c.Key)); err != nil {
		return err
	}
	err := api.DeleteSequence(ctx, c.Key, c.Force, client.By(c.toWire()))
	if errors.Is(err, client.ErrConflict) && !c.Force {
		return fmt.Errorf("%s has been used; disable it, or delete it with --force (%w)", c.Key, client.ErrConflict)
	} else if err != nil {
		return err
	}
	return printResult(term, c.JSON, deletion{c.Key}, "Deleted %s.", c.Key)
}
