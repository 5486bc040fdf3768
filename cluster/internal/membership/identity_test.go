package membership

import (
	"errors"
	"log/slog"
	"testing"

	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/datadir"
	"example.com/numero/cluster/internal/nodeerror"
)

func TestNodeAcceptsOneClusterAndJoinsItOnceCommitted(t *testing.T) {
	removals := make(chan error)
	identity := &Identity{
		Context: t.Context(), Directory: datadir.NewInMemory(), Logger: slog.New(slog.DiscardHandler),
		OnChange: func() {}, OnRemoved: func(err error) { removals <- err },
	}
	for _, test := range []struct {
		clusterID string
		expected  error
	}{{"", nodeerror.ErrRefused}, {"c1", nil}, {"c1", nil}, {"c2", nodeerror.ErrRefused}} {
		if err := identity.acceptInvitation(test.clusterID); !errors.Is(err, test.expected) {
			t.Errorf("invitation to %q: error = %v, expected %v", test.clusterID, err, test.expected)
		}
	}
	identity.RecordConfiguration(raft.Configuration{Servers: []raft.Server{{ID: "other"}}})
	if identity.GetLocalInfo().Joined {
		t.Error("the node joined by a configuration that lacks it")
	}
	identity.RecordConfiguration(raft.Configuration{Servers: []raft.Server{{ID: raft.ServerID(identity.GetLocalInfo().ID)}}})
	if err := identity.acceptInvitation("c1"); !identity.GetLocalInfo().Joined || err == nil {
		t.Errorf("as a member: info = %+v, and an invitation returned %v", identity.GetLocalInfo(), err)
	}
	if err := identity.recordRemoval(); err != nil || !errors.Is(<-removals, nodeerror.ErrRemoved) || !identity.IsRemoved() {
		t.Errorf("after the removal: error = %v, IsRemoved = %t", err, identity.IsRemoved())
	}
}
