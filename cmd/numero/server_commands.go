package main

// serverCommands are the top-level commands that run a server or need none.
type serverCommands struct {
	Dev     devCommand     `cmd:"" help:"Run a cluster to try out, in one process."`
	Serve   serveCommand   `cmd:"" help:"Run one node."`
	Health  healthCommand  `cmd:"" help:"Check that a node is ready."`
	Version versionCommand `cmd:"" help:"Print the version."`
}

// offlineClusterCommands are the cluster commands that work on a stopped node's files.
type offlineClusterCommands struct {
	Recover recoverCommand `cmd:"" help:"Make a stopped survivor into a new, sealed cluster."`
}

// offlineSnapshotCommands are the snapshot commands that work on files alone.
type offlineSnapshotCommands struct {
	Inspect inspectCommand `cmd:"" help:"Check a backup and say what it holds."`
	Restore restoreCommand `cmd:"" help:"Make a backup into the first node of a new, sealed cluster."`
}
