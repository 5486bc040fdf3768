package resp

import (
	"context"
	"errors"
	"net"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil"

	"example.com/numero/internal/testcluster"
)

func TestMalformedInputIsRejectedAfterEarlierCommands(t *testing.T) {
	s := startServer(t)
	const malformed = "-INVALID_REQUEST the input is not valid RESP..."
	for input, expected := range map[string]string{
		"*x\r\n":                          malformed,
		"*1\r\n:5\r\n":                    malformed,
		"*1\r\n$-9\r\n\r\n":               malformed,
		"*1\r\n$9223372036854775807\r\nx": malformed,
		"*1\r\n$1\r\nabc\r\n":             malformed,
		"$4 PING\r\n":                     malformed,
		"*1\r\n$999999999\r\n" + strings.Repeat("x", 2*maxCommandBytes): "-TOO_LARGE the command exceeds the limit of 65536 bytes...",
		strings.Repeat("x", 2*maxCommandBytes):                          "-TOO_LARGE...",
		"POST / HTTP/1.1\r\nHost: a\r\n\r\nINCR ids\r\n":                "-INVALID_REQUEST this port speaks the Redis protocol...",
	} {
		client := s.dialWithToken(rootToken)
		client.send(encodeCommand("PING") + input)
		client.assertReply("PING", "+PONG")
		client.assertReply(input, expected)
		client.assertClosed()
	}
	anonymous := s.dial()
	anonymous.send(strings.Repeat("x", 2*baseInputBytes))
	anonymous.assertReply("long input before AUTH", "-TOO_LARGE the command exceeds the limit of 8192 bytes...")
	s.dialWithToken(rootToken).assertReplies("INCR ids => :1")
}

func TestInlineAndSplitCommands(t *testing.T) {
	client := startServer(t).dialWithToken(rootToken)
	client.send("\r\nINCR ids\r\nincr ids\n")
	for _, character := range encodeCommand("INCR ids") {
		client.send(string(character))
	}
	for _, expected := range []string{":1", ":2", ":3"} {
		client.assertReply("INCR ids", expected)
	}
	large := strings.Repeat("y", 3*baseInputBytes)
	client.assertReplies("ECHO " + large + ` => "` + large + `"`)
}

func TestClientTextCannotForgeAReply(t *testing.T) {
	client := startServer(t).dialWithToken(rootToken)
	client.send("*2\r\n$4\r\nINCR\r\n$8\r\na\r\n:7\r\nb\r\n" + "*1\r\n$5\r\n\r\n+OK\r\n" + encodeCommand("PING"))
	client.assertReply("a key with line breaks", `-NOT_FOUND key "a\r\n:7\r\nb"...`)
	client.assertReply("a name with line breaks", "-INVALID_REQUEST...")
	client.assertReply("PING", "+PONG")
}

func TestClientThatDoesNotReadBlocksOnlyItself(t *testing.T) {
	s := startServer(t)
	serverEnd, clientEnd := net.Pipe() // it has no buffer, so the first reply blocks
	t.Cleanup(func() { clientEnd.Close() })
	go newConnection(s.Server, s.operations, serverEnd).serve()
	silent := &testClient{t: t, conn: clientEnd}
	silent.send(encodeCommand("AUTH "+rootToken) + strings.Repeat(encodeCommand("NUMERO.RESERVE ids COUNT 10000"), 100))

	other := s.dialWithToken(rootToken)
	requireNoError(t, testcluster.WaitUntil(t.Context(), func() error {
		other.send(encodeCommand("GET ids"))
		if other.readReply() != `"100000"` {
			return errors.New("the first pipeline has not been applied")
		}
		return nil
	}))
	other.assertReplies("INCR ids => :100001")
	clientEnd.Close()
	requireNoError(t, testcluster.WaitUntil(t.Context(), func() error {
		if usage := s.operations.Admission.GetUsage(); usage.BufferBytes+usage.BacklogCount > 0 || usage.CPUTenantCount > 0 {
			return errors.New("the connection still holds a lease")
		}
		return nil
	}))
	other.assertReplies("INCR ids => :100002")
}

func TestDrainClosesIdleConnections(t *testing.T) {
	s := startServer(t)
	client := s.dialWithToken(rootToken)
	client.assertReplies("INCR ids => :1")
	requireNoError(t, s.Drain(context.Background(), 0))
	client.assertClosed()
}

func TestCommandsAreCounted(t *testing.T) {
	s := startServer(t)
	s.dialWithToken(rootToken).assertReplies("INCR ids => :1", "INCR ids => :2", "INCR missing => -NOT_FOUND...", "NONSENSE => -INVALID_REQUEST...")
	for labels, expected := range map[[2]string]float64{{"INCR", "ok"}: 2, {"INCR", "not_found"}: 1, {"unknown", "invalid_request"}: 1} {
		if actual := testutil.ToFloat64(s.metrics.commandsTotal.WithLabelValues(labels[:]...)); actual != expected {
			t.Errorf("numero_resp_commands_total%q = %v, expected %v", labels, actual, expected)
		}
	}
}

// FuzzReadCommand checks that no input makes the reader panic or stop making progress.
func FuzzReadCommand(f *testing.F) {
	f.Add(encodeCommand("INCRBY a 5") + "PING \"a\\n\"\r\n*1\r\n$-1\r\n")
	f.Fuzz(func(t *testing.T, input string) {
		reader := commandReader{buffer: []byte(input)}
		for {
			offset := reader.offset
			if _, isComplete, _ := reader.readCommand(); !isComplete {
				return
			}
			if reader.offset <= offset || reader.offset > len(input) {
				t.Fatalf("the offset went from %d to %d in %d bytes", offset, reader.offset, len(input))
			}
		}
	})
}
