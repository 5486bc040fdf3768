//go:build linux

package scenario

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"syscall"
	"time"

	"example.com/numero/api"
	"example.com/numero/scripts/chaos/internal/faultcluster"
	"example.com/numero/scripts/chaos/internal/network"
)

// PowerLoss is the name of the one fault that needs root.
const PowerLoss = "power-loss"

// fault is a kind of failure that the cluster must survive without an operator.
type fault struct {
	name string
	// inject causes the failure, and ends it before it returns.
	inject func(injection, context.Context) error
	// changesMembers keeps two such faults apart: losing two of three disks is a disaster, not a fault.
	changesMembers bool
	// isExclusive keeps all other faults apart from this one.
	isExclusive bool
}

func (f fault) conflictsWith(other fault) bool {
	return f.changesMembers && other.changesMembers || f.isExclusive || other.isExclusive
}

var faults = []fault{
	{name: "kill", inject: injection.killNodes},
	{name: "terminate", inject: injection.terminateNode},
	{name: "freeze", inject: injection.freezeNodes},
	{name: "restart-loop", inject: injection.restartRepeatedly},
	{name: PowerLoss, inject: injection.cutPower},
	{name: "partition", inject: injection.partitionNodes},
	{name: "one-way-partition", inject: injection.partitionOneWay},
	{name: "bridged-partition", inject: injection.partitionBridged},
	{name: "reset-connections", inject: injection.resetConnections},
	{name: "delay", inject: injection.delayPackets},
	{name: "loss", inject: injection.dropPackets},
	{name: "full-disk", inject: injection.fillDisks},
	{name: "stalled-disk", inject: injection.stallDisks},
	{name: "clock-step", inject: injection.stepClocks},
	{name: "clock-jump", inject: injection.jumpOneClock, isExclusive: true},
	{name: "majority-clock-jump", inject: injection.jumpMajorityClocks},
	{name: "snapshot-install", inject: injection.forceSnapshotInstall},
	{name: "transfer", inject: injection.transferLeadership},
	{name: "replace-member", inject: injection.replaceMember, changesMembers: true},
	{name: "wipe", inject: injection.wipeNode, changesMembers: true},
}

// ListFaultNames returns the name of every fault and disaster.
func ListFaultNames() (names []string) {
	for _, f := range faults {
		names = append(names, f.name)
	}
	for _, d := range disasters {
		names = append(names, d.name)
	}
	return names
}

// injection holds the parameters of one occurrence of a fault.
type injection struct {
	*round
	random *rand.Rand
	// target is the leader in about half of all injections, and others are the other members.
	target   *faultcluster.Node
	others   []*faultcluster.Node
	duration time.Duration
}

func (r *round) newInjection(leader *faultcluster.Node, followers []*faultcluster.Node) injection {
	in := injection{round: r, random: rand.New(rand.NewPCG(r.random.Uint64(), 0))}
	members := []*faultcluster.Node{leader, followers[0], followers[1]}
	index := pickRandom(in.random, []int{0, 0, 1, 2})
	in.target = members[index]
	in.others = slices.Clip(slices.Delete(members, index, index+1))
	// Most durations exceed the failure timeout, and a few exceed the nodes' request timeout.
	in.duration = in.pickDuration(1500 * time.Millisecond)
	if in.random.IntN(40) == 0 {
		in.duration += 4 * time.Second
	}
	return in
}

// pickTargets returns the target alone, a majority or all members, sorted by index.
func (in injection) pickTargets() []*faultcluster.Node {
	otherCount := pickRandom(in.random, []int{0, 0, 0, 1, 2, 2})
	targets := append([]*faultcluster.Node{in.target}, in.others[:otherCount]...)
	slices.SortFunc(targets, func(a, b *faultcluster.Node) int { return a.Index - b.Index })
	return targets
}

func (in injection) pickDuration(limit time.Duration) time.Duration {
	return time.Duration(in.random.Int64N(int64(limit)))
}

func (in injection) restartAfterDuration(ctx context.Context, nodes ...*faultcluster.Node) error {
	sleep(ctx, in.duration)
	return faultcluster.StartNodes(nodes)
}

func (in injection) killNodes(ctx context.Context) error {
	targets := in.pickTargets()
	for _, n := range targets {
		n.Kill()
	}
	return in.restartAfterDuration(ctx, targets...)
}

func (in injection) terminateNode(ctx context.Context) error {
	if err := in.target.Terminate(ctx); err != nil {
		return err
	}
	return in.restartAfterDuration(ctx, in.target)
}

func (in injection) freezeNodes(ctx context.Context) error {
	for _, n := range in.pickTargets() {
		n.Signal(syscall.SIGSTOP)
		defer n.Signal(syscall.SIGCONT)
	}
	sleep(ctx, in.duration)
	return nil
}

// restartRepeatedly kills a node while it opens its files, replays its log or catches up.
func (in injection) restartRepeatedly(ctx context.Context) error {
	for range 3 + in.random.IntN(4) {
		in.target.Kill()
		if err := in.target.Start(); err != nil {
			return err
		}
		sleep(ctx, in.pickDuration(250*time.Millisecond))
	}
	return nil
}

func (in injection) cutPower(ctx context.Context) error {
	targets := in.pickTargets()
	if err := faultcluster.CutPower(targets); err != nil {
		return err
	}
	return in.restartAfterDuration(ctx, targets...)
}

func (in injection) applyCondition(ctx context.Context, condition network.Condition, links []network.Link) error {
	removeCondition := in.cluster.Network.ApplyCondition(condition, links...)
	defer removeCondition()
	sleep(ctx, in.duration)
	return nil
}

func (in injection) pickLinks() (links []network.Link) {
	for _, n := range in.pickTargets() {
		links = append(links, in.cluster.ListLinks(n)...)
	}
	return links
}

// pickOneWayLinks returns the links from the target, or those to it.
func (in injection) pickOneWayLinks() []network.Link {
	if in.random.IntN(2) == 0 {
		return network.From(in.target.Index, in.cluster.ListLinks(in.target))
	}
	return network.To(in.target.Index, in.cluster.ListLinks(in.target))
}

func (in injection) partitionNodes(ctx context.Context) error {
	return in.applyCondition(ctx, network.Condition{Cut: true}, in.pickLinks())
}

func (in injection) partitionOneWay(ctx context.Context) error {
	return in.applyCondition(ctx, pickRandom(in.random, []network.Condition{{Cut: true}, {Blocked: true}}), in.pickOneWayLinks())
}

// partitionBridged separates two nodes that both still reach the third.
func (in injection) partitionBridged(ctx context.Context) error {
	return in.applyCondition(ctx, network.Condition{Cut: true}, network.Between(in.target.Index, in.others[0].Index))
}

func (in injection) resetConnections(ctx context.Context) error {
	return in.applyCondition(ctx, network.Condition{Reset: true}, pickRandom(in.random, [][]network.Link{in.pickOneWayLinks(), in.pickLinks()}))
}

func (in injection) delayPackets(ctx context.Context) error {
	return in.applyCondition(ctx, network.Condition{Delay: in.pickDuration(300 * time.Millisecond)}, in.pickLinks())
}

func (in injection) dropPackets(ctx context.Context) error {
	return in.applyCondition(ctx, network.Condition{Loss: 0.02 + 0.3*in.random.Float64()}, in.pickLinks())
}

func (in injection) fillDisks(ctx context.Context) error {
	for _, n := range in.pickTargets() {
		removeLimit, err := n.LimitFileSize(in.random.Int64N(128 << 10))
		if err != nil {
			return err
		}
		defer removeLimit()
	}
	return in.restartAfterDuration(ctx, append(in.others, in.target)...)
}

func (in injection) stallDisks(ctx context.Context) error {
	for _, n := range in.pickTargets() {
		n.Controls.StallCount.Add(1)
		defer n.Controls.StallCount.Add(-1)
	}
	sleep(ctx, in.duration)
	return nil
}

// stepClocks sets clocks to the other side of midnight, and back.
func (in injection) stepClocks(ctx context.Context) error {
	sinceMidnight := in.pickDuration(pickRandom(in.random, []time.Duration{time.Second, time.Minute, 3 * time.Hour}))
	if time.Now().Add(in.clockOffset).After(in.midnight) {
		sinceMidnight = -sinceMidnight
	}
	for _, n := range in.pickTargets() {
		n.Controls.ClockOffset.Store(int64(time.Until(in.midnight.Add(sinceMidnight))))
		defer n.Controls.ClockOffset.Store(int64(in.clockOffset))
	}
	sleep(ctx, in.duration)
	return nil
}

// jumpOneClock must not change any date. It is exclusive because a node that starts
// during the jump has no earlier reading, and trusts its clock.
func (in injection) jumpOneClock(ctx context.Context) error {
	in.jumpClocks(ctx, in.target)
	return nil
}

// jumpMajorityClocks lasts long enough for the cluster to adopt the wrong time.
// Dates are then wrong, but nothing may expire.
func (in injection) jumpMajorityClocks(ctx context.Context) error {
	in.datesKnownUntil.CompareAndSwap(math.MaxInt64, int64(in.workload.getElapsed()))
	in.duration += time.Second
	in.jumpClocks(ctx, append(in.others[:1+in.random.IntN(2)], in.target)...)
	return nil
}

// jumpClocks moves the wall clocks of nodes 1 to 20 years, mostly forward, and back.
func (in injection) jumpClocks(ctx context.Context, nodes ...*faultcluster.Node) {
	const year = 365 * 24 * time.Hour
	jump := year + in.pickDuration(19*year)
	if in.random.IntN(4) == 0 {
		jump = -jump
	}
	for _, n := range nodes {
		n.Controls.ClockJump.Store(int64(jump))
		defer n.Controls.ClockJump.Store(0)
	}
	sleep(ctx, in.duration)
}

// forceSnapshotInstall keeps a node down until the others have compacted the
// entries that it lacks, and kills it again around the snapshot transfer.
func (in injection) forceSnapshotInstall(ctx context.Context) error {
	in.target.Kill()
	in.duration += time.Second
	if err := in.restartAfterDuration(ctx, in.target); err != nil {
		return err
	}
	sleep(ctx, in.pickDuration(400*time.Millisecond))
	in.target.Kill()
	return in.target.Start()
}

func (in injection) transferLeadership(ctx context.Context) error {
	for range 3 {
		_ = in.target.Post(ctx, "/v1/cluster/transfer", api.MemberRequest{}, nil) // may fail under other faults
		sleep(ctx, in.duration/6)
	}
	return nil
}

func (in injection) replaceMember(ctx context.Context) error {
	return in.cluster.ReplaceMember(ctx, in.target)
}

func (in injection) wipeNode(ctx context.Context) error {
	if err := in.target.Wipe(); err != nil {
		return err
	}
	return in.restartAfterDuration(ctx, in.target)
}
