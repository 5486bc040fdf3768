// Command numero is the Numero server and its command line.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/alecthomas/kong"
	"github.com/posener/complete"
	"github.com/willabides/kongplete"

	"example.com/numero/cmd/numero/internal/terminal"
)

const description = `Numero issues business document numbers from a Raft cluster.

Examples:

	numero dev
	numero sequence create bills 'B-{yyyy}-{seq:6}'
	numero reserve bills

Exit codes: 0 done, 1 refused or failed, 2 wrong usage, 3 not authorized, 4 not found, 5 unavailable or sealed, 6 outcome unknown, 130 interrupted.`

// commands is the command tree. A command's Run may take a context.Context,
// which ends on SIGINT or SIGTERM, a *terminal.Terminal and, if it embeds
// connection, a *client.Client.
type commands struct {
	serverCommands `group:"Run a server"`

	Reserve reserveCmd `cmd:"" group:"Reserve numbers" help:"Take the next numbers."`
	Preview previewCmd `cmd:"" group:"Reserve numbers" help:"Show the next numbers without taking them."`
	Hold    holdCmd    `cmd:"" group:"Reserve numbers" help:"Keep a number for a form that is still open."`
	Confirm confirmCmd `cmd:"" group:"Reserve numbers" help:"Issue a held number."`
	Claim   claimCmd   `cmd:"" group:"Reserve numbers" help:"Take a number that was typed by hand."`
	Void    voidCmd    `cmd:"" group:"Reserve numbers" help:"Mark a number as unused."`

	Sequence sequenceCommands `cmd:"" group:"Define" help:"Create, change and list sequences."`
	Counter  counterCommands  `cmd:"" group:"Define" help:"List, advance and import counters."`
	Scope    scopeCommands    `cmd:"" group:"Define" help:"List, register, disable and delete scopes."`
	Range    rangeCommands    `cmd:"" group:"Define" help:"Add and list granted ranges."`
	Close    closeCmd         `cmd:"" group:"Define" help:"Close periods up to a date."`

	Ledger    ledgerCmd     `cmd:"" group:"Account" help:"List who took which numbers."`
	Explain   explainCmd    `cmd:"" group:"Account" help:"Say what became of a number."`
	Gaps      gapsCmd       `cmd:"" group:"Account" help:"List the values that no document bears, and why."`
	Report    reportCmd     `cmd:"" group:"Account" help:"Count each counter's numbers in a period, by status."`
	Audit     auditCommands `cmd:"" group:"Account" help:"Export and verify signed evidence, and list administrative actions."`
	Reconcile reconcileCmd  `cmd:"" group:"Account" help:"Find the numbers that were issued and are not in the books."`
	Revisions revisionsCmd  `cmd:"" group:"Account" help:"List who changed a definition."`
	Refusals  refusalsCmd   `cmd:"" group:"Account" help:"List recently rejected reserves."`
	Activity  activityCmd   `cmd:"" group:"Account" help:"Count the numbers of each hour."`
	Erase     eraseCmd      `cmd:"" group:"Account" help:"Remove callers' text from the ledger."`

	Cluster    clusterCommands  `cmd:"" group:"Operate" help:"Form, inspect and change the cluster."`
	Snapshot   snapshotCommands `cmd:"" group:"Operate" help:"Back up and restore."`
	Token      tokenCommands    `cmd:"" group:"Operate" help:"Make, list and revoke tokens."`
	Tenant     tenantCommands   `cmd:"" group:"Operate" help:"Create, list and purge tenants."`
	Bench      benchCmd         `cmd:"" group:"Operate" help:"Measure a cluster, and check for duplicates."`
	Completion completionCmd    `cmd:"" group:"Operate" help:"Print a shell's completion script."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], terminal.New(os.Stdin, os.Stdout, os.Stderr)))
}

func newParser(term *terminal.Terminal, args []string) *kong.Kong {
	return kong.Must(&commands{},
		kong.IgnoreFields(otherCommands(args)...),
		kong.Name("numero"),
		kong.Description(description),
		kong.DefaultEnvars("NUMERO"),
		kong.KindMapper(reflect.Int, kong.MapperFunc(decodeDecimal)),
		kong.Writers(term.Out, term.Err),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true, WrapUpperBound: 120}),
	)
}

// otherCommands matches the commands that the first argument rules out. Building
// them all would double the time that a short command takes.
func otherCommands(args []string) (patterns []string) {
	var names []string
	for _, field := range reflect.VisibleFields(reflect.TypeFor[commands]()) {
		names = append(names, field.Name)
	}
	named := slices.IndexFunc(names, func(name string) bool { return len(args) > 0 && args[0] == strings.ToLower(name) })
	if named < 0 {
		return nil
	}
	return []string{`^commands\.(` + strings.Join(slices.Delete(names, named, named+1), "|") + `)$`}
}

// decodeDecimal reads 010 as ten, where the parser's own rule would make it eight.
func decodeDecimal(ctx *kong.DecodeContext, target reflect.Value) error {
	token, err := ctx.Scan.PopValue("number")
	if err != nil {
		return err
	}
	n, err := strconv.Atoi(token.String())
	if err != nil {
		return fmt.Errorf("expected an integer, not %q", token.String())
	}
	target.SetInt(int64(n))
	return nil
}

func run(ctx context.Context, args []string, term *terminal.Terminal) int {
	parser := newParser(term, args)
	if os.Getenv("COMP_LINE") != "" {
		kongplete.Complete(parser, kongplete.WithPredictor("file", complete.PredictFiles("*")))
	}
	// The parser would replace each bad byte, and so make two different references equal.
	if i := slices.IndexFunc(args, func(arg string) bool { return !utf8.ValidString(arg) }); i >= 0 {
		return reportError(term, usagef("argument %d is not UTF-8 text", i+1))
	}
	selected, err := parser.Parse(normalizeArgs(parser.Model.Node, args))
	if err != nil {
		term.Notef("numero: %v", err)
		if parse, ok := errors.AsType[*kong.ParseError](err); ok && parse.Context != nil {
			term.Notef("See: %s --help", commandPath(parse.Context.Selected()))
		}
		return exitUsage
	}
	selected.BindTo(ctx, (*context.Context)(nil))
	return reportError(term, selected.Run(term))
}

// normalizeArgs accepts "numero help COMMAND", "numero --version" and flags before
// the command, and answers an unfinished command with its help.
func normalizeArgs(root *kong.Node, args []string) []string {
	switch {
	case len(args) == 0:
	case args[0] == "help":
		return slices.Concat(args[1:], []string{"--help"})
	case args[0] == "--version":
		return slices.Concat([]string{"version"}, args[1:])
	}
	var command, flags []string
	for node := root; len(node.Children) > 0; {
		if len(args) == 0 {
			return append(command, "--help")
		}
		taken := 1
		switch child := slices.IndexFunc(node.Children, func(n *kong.Node) bool { return n.Name == args[0] || slices.Contains(n.Aliases, args[0]) }); {
		case child >= 0:
			node, command = node.Children[child], append(command, args[0])
		case slices.Contains([]string{"--url", "--token", "--secret-file", "--tenant", "--tls-ca", "--retry-for"}, args[0]) && len(args) > 1:
			taken, flags = 2, append(flags, args[:2]...)
		case strings.HasPrefix(args[0], "--"):
			flags = append(flags, args[0])
		default:
			return slices.Concat(command, args, flags)
		}
		args = args[taken:]
	}
	return slices.Concat(command, flags, args)
}

func commandPath(node *kong.Node) string {
	if node == nil || node.Parent == nil {
		return "numero"
	}
	return commandPath(node.Parent) + " " + node.Name
}
