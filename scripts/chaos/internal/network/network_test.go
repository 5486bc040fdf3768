//go:build linux

package network

import (
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"time"
)

// connect joins node 0, which is this process, to node 1 through a proxy.
func connect(t *testing.T) (n *Network, caller, callee net.Conn) {
	t.Helper()
	must := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	n = New(func() []int { return []int{os.Getpid(), 0} })
	t.Cleanup(n.Close)
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	must(err)
	defer listener.Close()
	must(listener.(*net.TCPListener).SetDeadline(time.Now().Add(time.Minute)))
	proxy, err := n.Proxy(1, listener.Addr().String())
	must(err)
	caller, err = net.Dial("tcp4", proxy)
	must(err)
	callee, err = listener.Accept()
	must(err)
	t.Cleanup(func() { caller.Close(); callee.Close() })
	return n, caller, callee
}

func receive(conn net.Conn, timeout time.Duration) error {
	if err := conn.SetReadDeadline(time.Now().Add(timeout)); err != nil {
		return err
	}
	_, err := conn.Read(make([]byte, 1))
	return err
}

func TestACutHoldsOneDirectionUntilItHeals(t *testing.T) {
	n, caller, callee := connect(t)
	heal := n.ApplyCondition(Condition{Cut: true}, Link{0, 1})
	for _, conn := range []net.Conn{caller, callee} {
		if _, err := conn.Write([]byte{1}); err != nil {
			t.Fatal(err)
		}
	}
	if err := receive(caller, time.Minute); err != nil {
		t.Fatalf("against the cut: %v", err)
	}
	if err := receive(callee, 50*time.Millisecond); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatalf("across the cut: got %v, want a timeout", err)
	}
	heal()
	if err := receive(callee, time.Minute); err != nil {
		t.Fatalf("after healing: %v", err)
	}
}

func TestAResetBreaksAnIdleConnection(t *testing.T) {
	n, caller, _ := connect(t)
	n.ApplyCondition(Condition{Reset: true}, Link{0, 1})
	if err := receive(caller, time.Minute); !errors.Is(err, io.EOF) {
		t.Fatalf("got %v, want the end of the connection", err)
	}
}
