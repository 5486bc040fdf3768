package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"example.com/numero/client"
	"example.com/numero/cmd/numero/internal/terminal"
	"example.com/numero/httpapi/wire"
)

type clusterCommands struct {
	Status    clusterStatusCmd   `cmd:"" help:"Show the leader, and each member's health."`
	Init      clusterInitCmd     `cmd:"" help:"Start a new cluster, once."`
	Join      clusterJoinCmd     `cmd:"" help:"Bring an empty node into a cluster."`
	Leave     clusterLeaveCmd    `cmd:"" help:"Remove a member."`
	Transfer  clusterTransferCmd `cmd:"" help:"Hand the lead to another member."`
	Verify    clusterVerifyCmd   `cmd:"" help:"Check that every member holds the same state."`
	Unseal    unsealCmd          `cmd:"" help:"Let a restored cluster issue again."`
	LiftFloor liftFloorCmd       `cmd:"" help:"Let new counters begin at their start again after an unseal."`
	offlineClusterCommands
}

func (*clusterCommands) Help() string {
	return formatHelp("Any node answers.", "numero cluster status", "numero cluster join n4.example.com:7402")
}

type clusterStatusCmd struct{ connection }

func (*clusterStatusCmd) Help() string {
	return formatHelp("LAG is in log entries behind the leader. CLOCK is the distance from the members' median.",
		"numero cluster status", "numero cluster status --json | jq -r .leader")
}

func (c *clusterStatusCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	return c.showCluster(term)(api.Cluster(ctx))
}

// showCluster prints the answer of a call that describes the cluster.
func (c *connection) showCluster(term *terminal.Terminal) func(wire.Cluster, error) error {
	return func(status wire.Cluster, err error) error {
		if err != nil {
			return err
		}
		if c.JSON || status.ID == "" {
			return printResult(term, c.JSON, status, `%s is in no cluster yet. See "numero cluster join", or for a first start "numero cluster init".`, status.Node)
		}
		facts := term.Table()
		facts.Row("Cluster", status.ID)
		if status.History != "" {
			facts.Row("Archived as", status.History)
		}
		facts.Row("Leader", cmp.Or(status.Leader, "none"))
		if status.Seal != nil {
			facts.Row("Sealed", fmt.Sprintf("yes (%s), %s", status.Seal.Reason, describeSeal(status.Seal)))
		}
		if status.Floor > 0 {
			facts.Row("Floor", status.Floor.String())
		}
		if !status.LastBackup.IsZero() {
			facts.Row("Last backup", formatInstant(status.LastBackup))
		}
		for _, member := range status.Members {
			if member.Diverged {
				facts.Row("Keep", member.Name+", which holds entries that the other members lost")
			}
			if member.ArchiveLagMS != nil {
				facts.Row("Archive lag of "+member.Name, fmt.Sprintf("%dms", *member.ArchiveLagMS))
			}
		}
		facts.Row()
		if err := facts.Flush(); err != nil {
			return err
		}
		return printList(term, false, iterateItems(status.Members), "NAME ROLE HEALTHY REACHABLE LAG CLOCK URL GOSSIP VERSION", func(m wire.Member) []string {
			return []string{m.Name, m.Role, yesNo(m.Healthy), yesNo(m.Reachable), strconv.FormatUint(m.Lag, 10), fmt.Sprintf("%+dms", m.ClockSkewMS), m.URL, m.Gossip, m.Version}
		})
	}
}

// describeSeal says what the operator should do about a seal.
func describeSeal(seal *wire.Seal) string {
	switch {
	case seal.Successor != "" && seal.Member == "" && seal.Archive == "":
		return fmt.Sprintf("cluster %s has replaced it; stop these nodes", seal.Successor)
	case seal.Member != "" && seal.Archive != "": // a member that stopped early has fewer of them than the archive
		return fmt.Sprintf(`%s and the archive %s have lost entries; keep both, and see "After a rollback" in the runbook`, seal.Member, seal.Archive)
	case seal.Member != "":
		return fmt.Sprintf(`keep the data of %s, which has the lost entries, and run "numero cluster recover" on it`, seal.Member)
	case seal.Reason == "rollback":
		return fmt.Sprintf(`the archive %s has the lost entries; restore it with "numero snapshot restore"`, seal.Archive)
	default:
		return fmt.Sprintf(`with the state of %s; see "numero cluster unseal --dry-run"`, formatInstant(seal.AsOf))
	}
}

type clusterInitCmd struct {
	IfNeeded bool `help:"Do nothing if there is a cluster already."`
	Force    bool `env:"NUMERO_INIT_FORCE" help:"Start a new cluster even if a node's archive holds another, whose numbers it will repeat."`
	connection
}

func (*clusterInitCmd) Help() string {
	return formatHelp("The node at the first URL starts the cluster, and the empty nodes that it knows join. "+
		"A new cluster counts from the start, so never run this to repair one that lost its disks.",
		"numero cluster init --secret-file secret")
}

func (c *clusterInitCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	return c.showCluster(term)(api.InitClusterWith(ctx, wire.InitRequest{IfNeeded: c.IfNeeded, Force: c.Force}))
}

type clusterJoinCmd struct {
	Gossip string `arg:"" help:"The other node's gossip address."`
	connection
}

func (*clusterJoinCmd) Help() string {
	return formatHelp("Send it to a member and name the empty node, or the reverse.", "numero cluster join n4.example.com:7402")
}

func (c *clusterJoinCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	return c.showCluster(term)(api.Join(ctx, c.Gossip))
}

type clusterLeaveCmd struct {
	Name string `arg:"" help:"The member."`
	consent
	connection
}

func (*clusterLeaveCmd) Help() string {
	return formatHelp("The member may be dead, or the leader. A removal that would leave no healthy majority is refused.", "numero cluster leave n1")
}

func (c *clusterLeaveCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	if err := term.Confirm(ctx, c.Yes, fmt.Sprintf("Remove %s? It stops, and can return only with an empty data directory.", c.Name)); err != nil {
		return err
	}
	status, err := api.Leave(ctx, c.Name)
	if err != nil {
		return err
	}
	return printResult(term, c.JSON, status, "Removed %s.", c.Name)
}

type clusterTransferCmd struct {
	Name string `arg:"" optional:"" help:"The new leader; by default the follower that is furthest ahead."`
	connection
}

func (*clusterTransferCmd) Help() string {
	return formatHelp("Callers see no error.", "numero cluster transfer", "numero cluster transfer n2")
}

func (c *clusterTransferCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	return c.showCluster(term)(api.Transfer(ctx, c.Name))
}

type clusterVerifyCmd struct{ connection }

func (*clusterVerifyCmd) Help() string {
	return formatHelp("Every member hashes its whole state at one log index. The exit code is 1 unless all agree.", "numero cluster verify")
}

func (c *clusterVerifyCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	result, err := api.Verify(ctx)
	if err != nil {
		return err
	}
	if c.JSON {
		err = term.JSON(result)
	} else {
		err = printList(term, false, iterateItems(result.Members), "NAME HASH", func(m wire.MemberHash) []string {
			return []string{m.Name, cmp.Or(m.Hash, m.Error)}
		})
	}
	divergedIndex := slices.IndexFunc(result.Members, func(m wire.MemberHash) bool { return m.Diverged })
	switch {
	case err != nil:
		return err
	case divergedIndex >= 0:
		return fmt.Errorf(`keep the data of %s: it holds committed entries that the other members lost in a rollback; see "After a rollback" in the runbook`, result.Members[divergedIndex].Name)
	case !result.Equal:
		return errors.New("not every member gave the same hash; run it again if one was down, and wipe a member that differs from the rest")
	}
	term.Notef("Every member holds the same state at index %d.", result.Index)
	return nil
}
