package lineage

import "testing"

// newUnsealedChild forks parent at the given movement, and unseals the child at epoch.
func newUnsealedChild(parent Lineage, history string, fork Fork, epoch, movement int64) Lineage {
	child := parent.StartChild(history, fork)
	child.Epoch, child.Pending, child.Movement = epoch, false, movement
	return child
}

var (
	original   = Lineage{History: "original", Movement: 150}
	first      = newUnsealedChild(original, "first", Fork{Movement: 100}, 10, 1130)
	second     = newUnsealedChild(original, "second", Fork{Movement: 120}, 20, 120)
	grandchild = newUnsealedChild(first, "grandchild", Fork{Movement: 1110}, 30, 3000)
	pending    = first.StartChild("pending", Fork{Movement: 1130})
	drill      = newUnsealedChild(original, "drill", Fork{Movement: 100, Independent: true}, 40, 100)
	drillChild = newUnsealedChild(drill, "drill-child", Fork{Movement: 100}, 50, 100)
	unrelated  = Lineage{History: "unrelated", Epoch: 60, Movement: 9000}
)

func TestSupersedes(t *testing.T) {
	all := []Lineage{original, first, second, grandchild, pending, drill, drillChild, unrelated, {}}
	expected := map[[2]string]bool{
		{"first", "original"}: true, {"second", "original"}: true, {"second", "first"}: true,
		{"grandchild", "original"}: true, {"grandchild", "first"}: true, {"grandchild", "second"}: true,
		{"drill-child", "drill"}: true,
	}
	for _, successor := range all {
		for _, predecessor := range all {
			pair := [2]string{successor.History, predecessor.History}
			if actual := successor.GetSuccession().Supersedes(predecessor.GetSuccession()); actual != expected[pair] {
				t.Errorf("%q supersedes %q: got %t, expected %t", pair[0], pair[1], actual, expected[pair])
			}
		}
	}
}

func TestGetExcessMovement(t *testing.T) {
	for _, test := range []struct {
		own, other Lineage
		excess     int64
		related    bool
	}{
		{second, original, 30, true},
		{second, first, 1030, true},
		{second, grandchild, 2900, true},
		{pending, first, 0, true},
		{pending, grandchild, 1890, true},
		{original, first, 1030, true},
		{second, unrelated, 0, false},
	} {
		excess, related := test.own.GetExcessMovement(test.other)
		if excess != test.excess || related != test.related {
			t.Errorf("%s against %s: got (%d, %t), expected (%d, %t)", test.own.History, test.other.History, excess, related, test.excess, test.related)
		}
	}
}
