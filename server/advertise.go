package server

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"strconv"
	"strings"

	"example.com/numero/cluster"
)

// resolveAdvertisedAddresses fills in the addresses at which others reach the node.
func resolveAdvertisedAddresses(c Config, bound *net.TCPAddr) (cluster.Config, error) {
	member, host := c.Cluster, strings.Trim(c.Advertise, "[]")
	if _, err := netip.ParseAddr(host); err != nil && strings.ContainsAny(host, ":/ ") {
		return member, fmt.Errorf("--advertise takes a host alone, not %q; for a port, use --http-advertise, --raft-advertise or --gossip-advertise", c.Advertise)
	}
	if host != "" {
		var raftErr, gossipErr error
		member.RaftAdvertise, raftErr = resolvePeerAddress("raft", member.RaftAdvertise, member.RaftAddr, host)
		member.GossipAdvertise, gossipErr = resolvePeerAddress("gossip", member.GossipAdvertise, member.GossipAddr, host)
		if err := cmp.Or(raftErr, gossipErr); err != nil {
			return member, err
		}
	}

	scheme := "http://"
	if c.HTTP.CertFile != "" {
		scheme = "https://"
	}
	host = cmp.Or(host, c.URLHost, getBoundHost(bound))
	member.URL = cmp.Or(member.URL, net.JoinHostPort(host, strconv.Itoa(bound.Port)))
	if !strings.Contains(member.URL, "://") {
		member.URL = scheme + member.URL
	}
	if u, err := url.Parse(member.URL); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil {
		return member, fmt.Errorf("--http-advertise needs a URL with no user or password, such as %sn1.example.com:7400", scheme)
	}
	return member, nil
}

// resolvePeerAddress returns the address given for one port, or else the common host with the port that it listens on.
func resolvePeerAddress(flag, given, listen, host string) (string, error) {
	if given != "" {
		return given, nil
	}
	listenHost, port, err := net.SplitHostPort(listen)
	switch {
	case err != nil || port == "0":
		return "", fmt.Errorf("with --advertise, --%s needs an address with a fixed port, not %q", flag, listen)
	case isLoopbackHost(listenHost) && !isLoopbackHost(host):
		return "", fmt.Errorf("peers could not reach %s, because --%s listens only on loopback; give --%[2]s :%s", host, flag, port)
	}
	return net.JoinHostPort(host, port), nil
}

// getBoundHost returns the bound IP address or, for a wildcard, the host's name.
func getBoundHost(bound *net.TCPAddr) string {
	if !bound.IP.IsUnspecified() {
		return bound.IP.String()
	}
	name, _ := os.Hostname()
	return cmp.Or(name, "localhost")
}

func isLoopbackHost(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }
