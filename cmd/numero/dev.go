package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"example.com/numero/cmd/numero/internal/definitions"
	"example.com/numero/cmd/numero/internal/devcluster"
	"example.com/numero/cmd/numero/internal/terminal"
	"example.com/numero/server"
)

type devCommand struct {
	Nodes    int    `default:"3" help:"How many nodes, from 1 to 7."`
	HTTP     string `default:"127.0.0.1:7400" help:"The first node's address. Its Redis port is 3 ports up, and each further node 10; port 0 takes free ones."`
	Dir      string `placeholder:"DIR" predictor:"file" help:"Keep the data here. By default it is forgotten on exit."`
	Token    string `help:"Ask callers for this token, which may do everything. With it, --http may be any address."`
	Apply    string `placeholder:"FILE" predictor:"file" help:"Define the sequences of this file, not the examples."`
	LogLevel string `default:"warn" enum:"debug,info,warn,error" help:"One of ${enum}."`
}

func (*devCommand) Help() string {
	return formatHelp("",
		"numero dev",
		"numero dev --nodes 1 --http 0.0.0.0:7400 --token test-token --apply sequences.yaml")
}

func (c *devCommand) Validate() error {
	if c.Nodes < 1 || c.Nodes > 7 {
		return errors.New("--nodes must be from 1 to 7")
	}
	if strings.ContainsFunc(c.Token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return errors.New("--token must be printable ASCII with no spaces")
	}
	return nil
}

func (c *devCommand) Run(ctx context.Context, term *terminal.Terminal) (err error) {
	config := devcluster.Config{
		Dir: c.Dir, Nodes: c.Nodes, HTTP: c.HTTP, Token: c.Token,
		Version: buildVersion(), Logger: newLogger(term, devLevel{ctx, logLevel(c.LogLevel)}, "text"),
	}
	if c.Apply != "" {
		config.Sequences, err = definitions.Load(c.Apply)
		if err != nil {
			return err
		}
	}
	if c.Dir == "" {
		config.Dir, err = os.MkdirTemp("", "numero-dev-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(config.Dir)
	}
	server.PaceCollector()
	cluster, err := devcluster.Start(ctx, config)
	if err != nil {
		return err
	}
	c.printWelcome(term, cluster)
	return cluster.Serve(ctx)
}

// devLevel keeps nodes that stop together from warning of each other's loss.
type devLevel struct {
	running context.Context
	level   slog.Level
}

func (l devLevel) Level() slog.Level {
	if l.running.Err() != nil {
		return slog.LevelError
	}
	return l.level
}

func (c *devCommand) printWelcome(term *terminal.Terminal, cluster *devcluster.Cluster) {
	urls := cluster.ListURLs()
	data := "Everything is forgotten on exit; --dir keeps it."
	if c.Dir != "" {
		data = "The data is in " + c.Dir + "."
	}
	authorization := ""
	if c.Token != "" {
		// The token is not printed: a CI's log may be public.
		authorization = `-H "Authorization: Bearer $NUMERO_TOKEN" `
		data += " Put your token in NUMERO_TOKEN."
	}
	lines := []string{"Numero is ready at " + strings.Join(urls, ", "), "Redis clients connect to port " + strings.Join(cluster.ListRESPPorts(), ", ") + ".", data, ""}
	if cluster.Example != "" {
		lines = append(lines, "Take a number:", "", fmt.Sprintf("  curl %s-X POST %s/v1/sequences/%s/reserve", authorization, urls[0], cluster.Example), "")
	}
	for _, line := range append(lines, "Open "+urls[0]+" for the console. Ctrl-C stops.") {
		_ = term.Printf("%s", line) // the cluster is of use without its welcome
	}
}
