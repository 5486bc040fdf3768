package main

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"time"

	"example.com/numero/cluster"
	"example.com/numero/cmd/numero/internal/terminal"
	"example.com/numero/httpapi"
	"example.com/numero/httpapi/wire"
	"example.com/numero/server"
)

type serveCommand struct {
	DataDir    string   `required:"" placeholder:"DIR" predictor:"file" help:"Where the node keeps its identity, log and state."`
	Name       string   `help:"The node's name, unique in the cluster. By default its last, or one made up."`
	SecretFile string   `placeholder:"FILE" predictor:"file" help:"The cluster secret. Without it the node makes its own and is a cluster of one."`
	Join       []string `placeholder:"GOSSIP" help:"Gossip addresses of other nodes."`

	HTTP            string `group:"Addresses" default:"127.0.0.1:7400" help:"Where callers connect."`
	RESP            string `group:"Addresses" name:"resp" placeholder:"ADDR" help:"Where Redis clients connect. By default nowhere."`
	Raft            string `group:"Addresses" default:"127.0.0.1:7401" help:"Where peers replicate."`
	Gossip          string `group:"Addresses" default:"127.0.0.1:7402" help:"Where peers find each other."`
	Advertise       string `group:"Addresses" placeholder:"HOST" help:"The host at which others reach the three ports."`
	HTTPAdvertise   string `group:"Addresses" placeholder:"URL" help:"The URL at which callers reach the node."`
	RaftAdvertise   string `group:"Addresses" placeholder:"ADDR" help:"The address at which peers reach the Raft port."`
	GossipAdvertise string `group:"Addresses" placeholder:"ADDR" help:"The address at which peers reach the gossip port."`

	TLSCert string `group:"Security" placeholder:"FILE" predictor:"file" and:"tls" help:"A PEM certificate for HTTPS, read again when it changes."`
	TLSKey  string `group:"Security" placeholder:"FILE" predictor:"file" and:"tls" help:"The certificate's key."`
	NoAuth  bool   `group:"Security" help:"Ask for no token. Only on loopback."`

	BackupDir       string        `group:"Backups" placeholder:"DIR" predictor:"file" help:"Archive the log and full backups in this directory, or at s3://BUCKET/PREFIX."`
	BackupEvery     wire.Duration `group:"Backups" default:"1h" help:"The time between full backups."`
	BackupKeep      int           `group:"Backups" default:"24" help:"How many full backups stay, with the log since the oldest."`
	BackupRecipient []string      `group:"Backups" placeholder:"AGE_KEY" help:"Encrypt the archive to this age public key. May be repeated."`

	FailureTimeout  time.Duration `group:"Tuning" default:"400ms" help:"How long a leader may be silent. Raise it for a slow network or disk."`
	DrainDelay      time.Duration `group:"Tuning" default:"0s" help:"How long to go on answering after SIGTERM, with /readyz failing."`
	MaxConnections  int           `group:"Tuning" default:"12000" help:"Past this many, the quietest client connection is closed."`
	LogStore        string        `group:"Tuning" placeholder:"STORE" help:"What holds the Raft log: bolt or pebble. By default what the directory has, or pebble."`
	SnapshotEntries uint64        `group:"Tuning" default:"16384" help:"Log entries between compactions."`
	TrailingEntries uint64        `group:"Tuning" default:"16384" help:"Log entries kept for a follower that was briefly away."`

	LogLevel  string `group:"Logs" default:"info" enum:"debug,info,warn,error" help:"One of ${enum}."`
	LogFormat string `group:"Logs" default:"text" enum:"text,json" help:"One of ${enum}."`
}

func (*serveCommand) Help() string {
	return formatHelp("",
		"numero serve --data-dir data",
		`numero serve --data-dir data --secret-file secret --name n1 --advertise n1.example.com \
	    --http :7400 --raft :7401 --gossip :7402 --join n2.example.com:7402,n3.example.com:7402`)
}

func (c *serveCommand) Validate() error {
	switch {
	case c.BackupKeep < 1:
		return errors.New("--backup-keep must be 1 or more")
	case time.Duration(c.BackupEvery) < time.Second:
		return errors.New("--backup-every must be 1s or more")
	case len(c.BackupRecipient) > 0 && c.BackupDir == "":
		return errors.New("--backup-recipient encrypts the archive, so it needs --backup-dir")
	case c.MaxConnections < 1:
		return errors.New("--max-connections must be 1 or more")
	case c.DrainDelay < 0:
		return errors.New("--drain-delay must not be negative")
	}
	return nil
}

func (c *serveCommand) Run(ctx context.Context, term *terminal.Terminal) error {
	logger := newLogger(term, logLevel(c.LogLevel), c.LogFormat)
	config, err := c.buildServerConfig(logger)
	if err != nil {
		return err
	}
	server.PaceCollector()
	node, err := server.Start(config)
	if err != nil {
		return err
	}
	logger.Info("serving", "node", node.GetName(), "version", config.Cluster.Version,
		"http", node.URL, "raft", node.GetRaftAddr(), "gossip", node.GetGossipAddr())
	respAddr := node.GetRESPAddr()
	if respAddr != nil {
		logger.Info("serving the Redis protocol", "resp", respAddr)
	}
	if c.SecretFile == "" && !c.NoAuth {
		logger.Info("commands act as root with --secret-file " + filepath.Join(c.DataDir, cluster.SecretFile))
	}
	if c.SecretFile != "" && errors.Is(node.CheckReady(), cluster.ErrNoCluster) {
		logger.Info("in no cluster yet: waiting to join one, or for `numero cluster init`")
	}
	isExposed := !node.IsLoopback() || respAddr != nil && !respAddr.IP.IsLoopback()
	if isExposed && c.TLSCert == "" {
		logger.Warn("tokens cross the network in clear text; give --tls-cert and --tls-key, or put a TLS proxy in front")
	}
	return node.Serve(ctx)
}

func (c *serveCommand) buildServerConfig(logger *slog.Logger) (config server.Config, err error) {
	config = server.Config{
		Cluster: cluster.Config{
			DataDir: c.DataDir, Name: c.Name, Join: c.Join, URL: c.HTTPAdvertise, Version: buildVersion(),
			RaftAddr: c.Raft, RaftAdvertise: c.RaftAdvertise, GossipAddr: c.Gossip, GossipAdvertise: c.GossipAdvertise,
			FailureTimeout: c.FailureTimeout, LogStore: c.LogStore, SnapshotEntries: c.SnapshotEntries, TrailingEntries: c.TrailingEntries,
		},
		HTTP:     httpapi.ServerOptions{Addr: c.HTTP, CertFile: c.TLSCert, KeyFile: c.TLSKey, MaxConnections: c.MaxConnections},
		RESPAddr: c.RESP, Advertise: c.Advertise, NoAuth: c.NoAuth, DrainDelay: c.DrainDelay, Logger: logger,
	}
	config.Backups = server.BackupConfig{Location: c.BackupDir, Recipients: c.BackupRecipient, Interval: time.Duration(c.BackupEvery), KeepCount: c.BackupKeep}
	if c.SecretFile != "" {
		config.Cluster.Secrets, err = cluster.ReadSecrets(c.SecretFile)
	}
	return config, err
}

func logLevel(name string) (level slog.Level) {
	_ = level.UnmarshalText([]byte(name)) // the flag takes only levels
	return level
}

func newLogger(term *terminal.Terminal, least slog.Leveler, format string) *slog.Logger {
	options := &slog.HandlerOptions{Level: least}
	if format == "json" {
		return slog.New(slog.NewJSONHandler(term.Err, options))
	}
	return slog.New(slog.NewTextHandler(term.Err, options))
}
