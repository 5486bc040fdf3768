package cluster

import (
	"errors"
	"testing"

	"example.com/numero/fsm"
)

func TestCommandOfANewerFormatIsRejected(t *testing.T) {
	leader, followers := waitForLeader(t, startCluster(t, 3))
	tooNew := append([]byte{fsm.Version + 1}, reserveOne[1:]...)
	for _, n := range []*testNode{leader, followers[0]} {
		_, _, err := n.SubmitCommand(newTestContext(t), tooNew)
		if !errors.Is(err, ErrUpgradePending) {
			t.Errorf("%s returned %v, expected ErrUpgradePending", n.GetName(), err)
		}
	}
	leader.assertNextValues(1, 1)
}

func TestCommonFormatIsThatOfTheOldestMember(t *testing.T) {
	leader, followers := waitForLeader(t, startCluster(t, 3))
	card := followers[0].identity.GetLocalInfo()
	card.Serial += 100
	for _, expected := range []int{fsm.Format1, fsm.Version} {
		card.Format = expected
		card.Serial++
		leader.registry.Update(card)
		if actual := leader.discoverer.ComputeCommonFormat(); actual != expected {
			t.Errorf("common format = %d, expected %d", actual, expected)
		}
	}
}
