package testcluster

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"strconv"
	"syscall"
)

// The range lies below the ephemeral ports, so no outgoing connection can take
// the port of a node that is down.
const (
	firstPort      = 10_000
	portsPerBlock  = 5
	portBlockCount = 4_000
)

// PortBlock is a set of free loopback addresses.
type PortBlock struct {
	Addresses [portsPerBlock - 1]string
	// Closer releases the block. Until then it listens on the block's last port,
	// which keeps other processes that use ReservePorts out of the block.
	io.Closer
}

// ReservePorts finds a block of free ports.
func ReservePorts() (block PortBlock, err error) {
	for range 100 {
		block, err = reserveBlock(firstPort + portsPerBlock*rand.N(portBlockCount))
		if err == nil {
			return block, nil
		}
	}
	return block, fmt.Errorf("no block of free ports in 100 attempts: %w", err)
}

func reserveBlock(basePort int) (PortBlock, error) {
	lock, err := net.Listen("tcp", formatLoopbackAddress(basePort+portsPerBlock-1))
	if err != nil {
		return PortBlock{}, err
	}
	block := PortBlock{Closer: lock}
	for i := range block.Addresses {
		block.Addresses[i] = formatLoopbackAddress(basePort + i)
		if err := checkPortFree(block.Addresses[i]); err != nil {
			return PortBlock{}, errors.Join(err, lock.Close())
		}
	}
	return block, nil
}

func formatLoopbackAddress(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

func checkPortFree(address string) error {
	// Without the lock, a child between fork and exec could inherit the listener.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	return listener.Close()
}
