package testcluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"time"
)

// etcdStatusTimeout bounds one status request.
const etcdStatusTimeout = time.Second

// Etcd is a cluster of etcd with default settings, which scripts compare Numero with.
type Etcd struct {
	Nodes []*EtcdNode

	binary string
}

// EtcdNode is one member of an Etcd.
type EtcdNode struct {
	Process
	// Dir is the data directory.
	Dir string
	// ClientAddress and PeerAddress are the listen addresses.
	ClientAddress, PeerAddress string
	// AdvertisedPeerAddress may be set to a proxy of PeerAddress before the first Start.
	AdvertisedPeerAddress string

	ports PortBlock
}

// URL returns the base URL of the node's JSON gateway.
func (n *EtcdNode) URL() string { return "http://" + n.ClientAddress }

// NewEtcd returns a cluster of nodeCount nodes in the existing directory dir, and does not start it.
func NewEtcd(dir, binary string, nodeCount int) (*Etcd, error) {
	e := &Etcd{binary: binary}
	for i := range nodeCount {
		ports, err := ReservePorts()
		if err != nil {
			e.Close()
			return nil, err
		}
		name := fmt.Sprint("n", i+1)
		dataDir := filepath.Join(dir, name)
		e.Nodes = append(e.Nodes, &EtcdNode{
			Name: name, LogFile: dataDir + ".log", Dir: dataDir, ports: ports,
			ClientAddress: ports.Addresses[0], PeerAddress: ports.Addresses[1], AdvertisedPeerAddress: ports.Addresses[1],
		})
	}
	return e, nil
}

// Start starts the nodes that are not running, and waits until each knows a leader.
func (e *Etcd) Start(ctx context.Context) error {
	var members []string
	for _, n := range e.Nodes {
		members = append(members, n.Name+"=http://"+n.AdvertisedPeerAddress)
	}
	for _, n := range e.Nodes {
		if n.IsRunning() {
			continue
		}
		n.Command = []string{
			e.binary, "--name", n.Name, "--data-dir", n.Dir, "--log-level", "error",
			"--listen-client-urls", n.URL(), "--advertise-client-urls", n.URL(),
			"--listen-peer-urls", "http://" + n.PeerAddress, "--initial-advertise-peer-urls", "http://" + n.AdvertisedPeerAddress,
			"--initial-cluster", strings.Join(members, ","),
		}
		if err := n.Start(); err != nil {
			return err
		}
	}
	for _, n := range e.Nodes {
		err := n.WaitUntil(ctx, func() error {
			_, err := n.checkLeadership(ctx)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// checkLeadership reports whether the node is the leader. It fails if the node knows no leader.
func (n *EtcdNode) checkLeadership(ctx context.Context) (isLeader bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, etcdStatusTimeout)
	defer cancel()
	var status struct {
		Header struct {
			MemberID string `json:"member_id"`
		} `json:"header"`
		LeaderID string `json:"leader"`
	}
	request := Request{Method: http.MethodPost, Path: "/v3/maintenance/status", Body: struct{}{}, Response: &status}
	if _, err := Send(ctx, n.URL(), request); err != nil {
		return false, err
	}
	if status.LeaderID == "" {
		return false, fmt.Errorf("etcd node %s knows no leader", n.Name)
	}
	return status.LeaderID == status.Header.MemberID, nil
}

// WaitForLeader returns the leader's index in Nodes.
func (e *Etcd) WaitForLeader(ctx context.Context) (leaderIndex int, err error) {
	err = WaitUntil(ctx, func() error {
		for i, n := range e.Nodes {
			if isLeader, _ := n.checkLeadership(ctx); isLeader {
				leaderIndex = i
				return nil
			}
		}
		return errors.New("no etcd node is the leader")
	})
	return leaderIndex, err
}

// Close kills every node and releases the ports.
func (e *Etcd) Close() {
	for _, n := range e.Nodes {
		n.Kill()
		n.ports.Close()
	}
}
