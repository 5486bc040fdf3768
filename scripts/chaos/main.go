//go:build linux

// Command chaos tests Numero's promises on real processes. It runs only on
// Linux, and talks only to the nodes that it starts. See docs/guarantees.md.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"example.com/numero/scripts/chaos/internal/scenario"
)

type commands struct {
	LogStore  string   `help:"Passed to numero serve."`
	ServeFlag []string `sep:"none" help:"Any other flag for numero serve, as in --serve-flag=--failure-timeout=1s."`
	Dir       string   `help:"Where to make the working directory. By default, among the temporary files." type:"existingdir"`

	Run       runCommand       `cmd:"" default:"withargs" help:"Inject faults and check every history."`
	Mutations mutationsCommand `cmd:"" help:"Apply mutations one at a time, and show which checks catch each."`
	Overload  overloadCommand  `cmd:"" help:"Flood a node, and watch its memory, its answers and its term."`
	Failover  failoverCommand  `cmd:"" help:"Measure the pause that callers see at a fault, beside etcd's."`
	Slow      slowCommand      `cmd:"" help:"Check that the leader holds on a slow network and slow disks."`
}

// workspace is what every command is given.
type workspace struct {
	// dir is removed afterwards, unless the command fails.
	dir string
	// flags go to every node.
	flags []string
	// out gets the Markdown tables, and log the progress.
	out, log io.Writer
}

func main() {
	var c commands
	selected := kong.Parse(&c, kong.Name("chaos"), kong.Vars{
		"faults": strings.Join(scenario.ListFaultNames(), ","), "mutations": strings.Join(listMutationNames(), ","),
	})
	dir, err := os.MkdirTemp(c.Dir, "numero-chaos-")
	selected.FatalIfErrorf(err)
	w := &workspace{dir: dir, flags: c.ServeFlag, out: os.Stdout, log: os.Stderr}
	if c.LogStore != "" {
		w.flags = append(w.flags, "--log-store", c.LogStore)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	selected.BindTo(ctx, (*context.Context)(nil))
	if err := selected.Run(w); err != nil {
		selected.Fatalf("%v\nThe evidence is in %s", err, dir)
	}
	selected.FatalIfErrorf(os.RemoveAll(dir))
}

func (w *workspace) makeSubdirectory(name string) (string, error) {
	return os.MkdirTemp(w.dir, name+"-")
}

func (w *workspace) logf(format string, args ...any) { fmt.Fprintf(w.log, format+"\n", args...) }

// printTableHeader starts a Markdown table.
func (w *workspace) printTableHeader(headings ...string) {
	fmt.Fprintln(w.out)
	w.printTableRow(headings...)
	fmt.Fprintln(w.out, "|"+strings.Repeat("---|", len(headings)))
}

func (w *workspace) printTableRow(cells ...string) {
	fmt.Fprintln(w.out, "| "+strings.Join(cells, " | ")+" |")
}

var english = message.NewPrinter(language.English)

func formatCount(n int) string { return english.Sprint(n) }
