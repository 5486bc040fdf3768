//go:build linux

// Command compare measures Numero beside other systems that can issue numbers.
// docs/performance.md describes the method.
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"example.com/numero/internal/testcluster"
	"example.com/numero/scripts/compare/internal/system"
)

type commands struct {
	settings

	Peers    peersCmd    `cmd:"" default:"withargs" help:"Measure Numero and its peers in alternating rounds. The default."`
	Syncs    syncsCmd    `cmd:"" help:"Only check that each system waits for a sync on a majority."`
	Large    largeCmd    `cmd:"" help:"Fill a cluster at full load, then measure its rate, memory, disk and restarts."`
	Features featuresCmd `cmd:"" help:"Time the other features through each interface."`
}

type settings struct {
	PeersDir  string   `type:"path" env:"COMPARE_PEERS_DIR" default:"${temp}/numero-peers" help:"Where the peers are installed on first use."`
	DataDir   string   `type:"existingdir" default:"${temp}" help:"Where the nodes keep their data: the disk to measure."`
	Numero    string   `type:"existingfile" help:"The binary to measure. By default the checkout is built."`
	ServeFlag []string `sep:"none" placeholder:"--FLAG=VALUE" help:"A flag for each Numero node. May be repeated."`
	Write     bool     `help:"Also put the results into docs/performance.md."`
}

// bench is what every command needs to start clusters and report on them.
type bench struct {
	options    system.Options
	serveFlags []string
	enableRESP bool
	// page is the file to rewrite, if any.
	page string
}

func main() {
	log.SetFlags(log.Ltime)
	var cli commands
	selected := kong.Parse(&cli, kong.Name("compare"), kong.Vars{"temp": os.TempDir(), "systems": strings.Join(listContenderNames(), ",")})
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := cli.run(ctx, selected)
	stop()
	selected.FatalIfErrorf(err)
}

func (s settings) run(ctx context.Context, selected *kong.Context) error {
	checkout := testcluster.GetRepositoryRoot()
	if err := os.MkdirAll(s.PeersDir, 0o755); err != nil {
		return err
	}
	if s.Numero == "" {
		log.Print("building numero")
		s.Numero = filepath.Join(checkout, "bin", "numero")
		// A release is built without cgo.
		if err := errors.Join(os.Setenv("CGO_ENABLED", "0"), os.MkdirAll(filepath.Dir(s.Numero), 0o755)); err != nil {
			return err
		}
		if err := testcluster.BuildBinary(checkout, s.Numero); err != nil {
			return err
		}
	}
	b := &bench{serveFlags: s.ServeFlag, options: system.Options{Dir: s.DataDir, Programs: system.Programs{Dir: s.PeersDir, Numero: s.Numero}}}
	if s.Write {
		b.page = filepath.Join(checkout, "docs", "performance.md")
	}
	selected.BindTo(ctx, (*context.Context)(nil))
	return selected.Run(b)
}

func (b *bench) newNumero(flags ...string) *system.Numero {
	return &system.Numero{Flags: slices.Concat(b.serveFlags, flags), EnableRESP: b.enableRESP}
}

// withCluster runs a fresh cluster for as long as use takes. One cluster runs at a time, so that only it uses the CPU.
func (b *bench) withCluster(ctx context.Context, s system.System, watchSyncs bool, use func(*system.Cluster) error) error {
	options := b.options
	options.WatchSyncs = watchSyncs
	cluster, err := system.Start(ctx, s, options)
	if err != nil {
		return err
	}
	return cluster.Stop(use(cluster))
}
