package cluster

import (
	"context"
	"errors"
	"time"

	"github.com/hashicorp/raft"

	"example.com/numero/fsm"
)

// recordChangeTimeout bounds how long a record delays the next change of the membership.
const recordChangeTimeout = 2 * time.Second

// recordMembershipChange adds to the audit log a change that this leader has
// committed, whether an operator or gossip caused it. The change stands either way,
// so a failure is only logged.
func (n *Node) recordMembershipChange(ctx context.Context, member raft.Server, isAdded bool) {
	action := &fsm.RecordAction{Action: fsm.ActionRemoveMember, Target: string(member.Address), Detail: "id=" + string(member.ID)}
	if isAdded {
		action.Action = fsm.ActionAddMember
	}
	ctx, cancel := context.WithTimeout(ctx, recordChangeTimeout)
	defer cancel()
	_, _, err := n.batcher.Submit(ctx, (&fsm.Command{Operation: action}).Encode(fsm.Version))
	if err != nil && !errors.Is(err, ErrUpgradePending) {
		n.config.Logger.Warn("a change of the membership is missing from the audit log", "action", action.Action, "member", action.Target, "error", err)
	}
}
