package testcluster

import (
	"context"
	"net"
	"os"
	"path/filepath"
)

// Redis is one redis-server process that saves no snapshot.
type Redis struct {
	Process
	// Dir is the data directory, and Address the listen address.
	Dir, Address string

	ports PortBlock
}

// NewRedis returns a server whose data directory is name in dir, and does not start it.
func NewRedis(dir, name, binary string, flags ...string) (*Redis, error) {
	dataDir := filepath.Join(dir, name)
	if err := os.Mkdir(dataDir, 0o700); err != nil {
		return nil, err
	}
	ports, err := ReservePorts()
	if err != nil {
		return nil, err
	}
	r := &Redis{Name: name, LogFile: dataDir + ".log", Dir: dataDir, Address: ports.Addresses[0], ports: ports}
	host, port, _ := net.SplitHostPort(r.Address) // ReservePorts returns valid addresses
	r.Command = append([]string{binary, "--bind", host, "--port", port, "--dir", dataDir, "--save", ""}, flags...)
	return r, nil
}

// WaitListening waits until the server accepts connections.
func (r *Redis) WaitListening(ctx context.Context) error {
	return r.WaitUntil(ctx, func() error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", r.Address)
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

// Close kills the server and releases its port.
func (r *Redis) Close() {
	r.Kill()
	r.ports.Close()
}
