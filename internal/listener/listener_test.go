package listener

import (
	"net"
	"runtime"
	"sync/atomic"
	"testing"
)

// busyPort always has another connection waiting.
type busyPort struct{ net.Listener }

func (busyPort) Accept() (net.Conn, error) {
	conn, _ := net.Pipe()
	return conn, nil
}

func newBusyListeners(t *testing.T, options Options) (first, second *Listener) {
	t.Helper()
	group, err := NewGroup(options)
	if err != nil {
		t.Fatal(err)
	}
	return &Listener{Listener: busyPort{}, group: group}, &Listener{Listener: busyPort{}, group: group}
}

func acceptConnections(t *testing.T, listener *Listener, count int) {
	t.Helper()
	for range count {
		if _, err := listener.Accept(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAcceptYieldsDuringABurstOfConnections(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	listener, _ := newBusyListeners(t, Options{})
	var ran atomic.Bool
	go ran.Store(true)
	acceptConnections(t, listener, 8*acceptsPerYield)
	if !ran.Load() {
		t.Error("Accept never yielded the processor")
	}
}

func TestPortsOfAGroupShareTheConnectionLimit(t *testing.T) {
	first, second := newBusyListeners(t, Options{MaxConnections: 3})
	acceptConnections(t, first, 3)
	acceptConnections(t, second, 1)
	openCount, evictedCount := first.CountConnections()+second.CountConnections(), first.CountEvictions()
	if openCount != 3 || evictedCount != 1 {
		t.Errorf("%d connections are open after %d evictions, expected 3 after 1", openCount, evictedCount)
	}
	first.CloseConnections()
	if first.CountConnections() != 0 || second.CountConnections() != 1 {
		t.Errorf("the ports have %d and %d connections, expected 0 and 1", first.CountConnections(), second.CountConnections())
	}
}
