package peer

import (
	"bytes"
	"context"
	"errors"
	"io"
	"testing"
	"time"

	"example.com/numero/internal/lineage"
)

const testTimeout = 30 * time.Second

type testTransport struct {
	*Transport
	info         NodeInfo
	disconnected chan string
}

// handleEcho answers with the payload and the body, and fails calls of kind 2.
func handleEcho(r Request) ([]byte, *RemoteError) {
	if r.Kind == 2 {
		return nil, &RemoteError{Code: 7, Text: "no"}
	}
	if r.Body == nil {
		return r.Payload, nil
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, &RemoteError{Code: 1, Text: err.Error()}
	}
	return append(r.Payload, body...), nil
}

func startTransport(t *testing.T, id string, secrets ...string) *testTransport {
	p := &testTransport{disconnected: make(chan string, 16)}
	o := Options{GetLocalInfo: func() NodeInfo { return p.info }, Registry: NewNodeRegistry(func() {}), Timeout: testTimeout, OnDisconnect: func(id string) { p.disconnected <- id }}
	o.GetSuccession = func() lineage.Succession { return lineage.Succession{} }
	for _, secret := range secrets {
		o.Secrets = append(o.Secrets, []byte(secret))
	}
	var err error
	p.Transport, err = NewTransport(o)
	if err != nil {
		t.Fatal(err)
	}
	addr, err := p.Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p.info = NodeInfo{ID: id, Name: id, ClusterID: "c", Serial: 1, RaftAddr: addr.String()}
	go p.Serve(handleEcho)
	t.Cleanup(p.Close)
	return p
}

func (p *testTransport) callPeer(to *testTransport, kind Kind, payload []byte) ([]byte, error) {
	p.options.Registry.Update(to.info)
	return p.Call(context.Background(), to.info.ID, kind, payload, testTimeout)
}

func (p *testTransport) breakConnections() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for c := range p.conns {
		c.close()
	}
}

func TestCallsOfEverySizeShareAConnection(t *testing.T) {
	a, b := startTransport(t, "a", "s"), startTransport(t, "b", "s")
	for _, size := range []int{0, 1, maxCopiedBytes, maxCopiedBytes + 1, 1 << 20} {
		payload := bytes.Repeat([]byte{byte(size)}, size)
		if response, err := a.callPeer(b, 1, payload); err != nil || !bytes.Equal(response, payload) {
			t.Errorf("%d bytes came back as %d, %v", size, len(response), err)
		}
	}
	_, err := a.callPeer(b, 2, nil)
	if failure, ok := errors.AsType[*RemoteError](err); !ok || failure.Code != 7 || len(a.conns) != 1 {
		t.Errorf("got %v, with %d connections", err, len(a.conns))
	}
}

func TestEachEndMustAcceptTheOthersSecret(t *testing.T) {
	for _, c := range []struct {
		dialer, listener []string
		expected         error
	}{
		{[]string{"s"}, []string{"t"}, ErrWrongSecret},
		{[]string{"s", "t"}, []string{"t"}, ErrWrongSecret},
		{[]string{"s"}, []string{"t", "s"}, ErrWrongSecret},
		{[]string{"s", "t"}, []string{"t", "s"}, nil},
	} {
		if _, err := startTransport(t, "a", c.dialer...).callPeer(startTransport(t, "b", c.listener...), 1, nil); !errors.Is(err, c.expected) {
			t.Errorf("%q calling %q gave %v", c.dialer, c.listener, err)
		}
	}
}

// Otherwise a vote request would be lost, and with it a whole election timeout.
func TestCallOnADeadPooledConnectionIsSentAgain(t *testing.T) {
	a, b := startTransport(t, "a", "s"), startTransport(t, "b", "s")
	for range 2 {
		if _, err := a.callPeer(b, 1, nil); err != nil {
			t.Fatal(err)
		}
		b.breakConnections()
	}
	_, err := a.callPeer(b, 2, nil)
	if _, resent := errors.AsType[*ResentError](err); !resent {
		t.Errorf("the failure of a second copy is %#v", err)
	}
}

func TestPeerIsStoppedOnlyOnceItsPortIsClosed(t *testing.T) {
	a, b := startTransport(t, "a", "s"), startTransport(t, "b", "s")
	if _, err := b.callPeer(a, 1, nil); err != nil || a.IsStopped(t.Context(), "b", testTimeout) {
		t.Fatalf("a live peer is reported as stopped, or %v", err)
	}
	b.Close()
	if id := <-a.disconnected; id != "b" || !a.IsStopped(t.Context(), "b", testTimeout) {
		t.Errorf("%s disconnected, and b is not reported as stopped", id)
	}
}

func TestStartCallNeverDials(t *testing.T) {
	a, b := startTransport(t, "a", "s"), startTransport(t, "b", "s")
	a.options.Registry.Update(b.info)
	if a.StartCall("b", 1, nil, testTimeout) != nil {
		t.Fatal("it dialed")
	}
	if _, err := a.callPeer(b, 1, nil); err != nil {
		t.Fatal(err)
	}
	pending := a.StartCall("b", 1, []byte("first"), testTimeout)
	second, err := a.callPeer(b, 1, []byte("second"))
	first, firstErr := pending.ReadResponse(testTimeout)
	if string(first) != "first" || string(second) != "second" {
		t.Errorf("got %q, %v and %q, %v", first, firstErr, second, err)
	}
}

func TestStreamFollowsItsCall(t *testing.T) {
	a, b := startTransport(t, "a", "s"), startTransport(t, "b", "s")
	a.options.Registry.Update(b.info)
	response, err := a.CallWithStream(t.Context(), "b", 1, []byte("head "), func(w io.Writer) error {
		_, err := io.Copy(w, io.MultiReader(bytes.NewBufferString("and "), bytes.NewBufferString("body")))
		return err
	})
	if string(response) != "head and body" {
		t.Errorf("got %q, %v", response, err)
	}
}
