package resp

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/tidwall/redcon"

	"example.com/numero/api"
	"example.com/numero/cluster"
	"example.com/numero/internal/listener"
	"example.com/numero/service"
)

const rootToken = "root-token-of-the-tests"

// testServer is the Redis port of an in-memory node.
type testServer struct {
	*Server
	t          testing.TB
	node       *cluster.Node
	operations *service.Service
	root       service.Principal
	registry   *prometheus.Registry
}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startServer(t testing.TB) *testServer {
	t.Helper()
	node, err := cluster.Start(cluster.Config{InMemory: true})
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, node.Shutdown(context.Background())) })
	requireNoError(t, node.WaitUntilReady(t.Context()))
	logger := slog.New(slog.DiscardHandler)
	group, err := listener.NewGroup(listener.Options{Logger: logger})
	requireNoError(t, err)
	s := &testServer{t: t, node: node, operations: service.New(node, service.Options{DevToken: rootToken}), registry: prometheus.NewRegistry()}
	s.Server, err = Listen(Options{Addr: "127.0.0.1:0", Listeners: group, Version: "test", Logger: logger, Metrics: s.registry})
	requireNoError(t, err)
	t.Cleanup(s.Close)
	go s.Serve(s.operations)
	s.root, err = s.operations.Authenticator.Authenticate(t.Context(), service.Credentials{Token: rootToken})
	requireNoError(t, err)
	s.defineSequence("ids", api.Definition{Format: "ID-{seq}"})
	return s
}

func (s *testServer) defineSequence(key string, definition api.Definition) {
	s.t.Helper()
	_, err := s.operations.Sequences.Put(s.t.Context(), s.root, key, service.PutRequest{Definition: definition})
	requireNoError(s.t, err)
}

func (s *testServer) createToken(request api.TokenRequest) api.Token {
	s.t.Helper()
	request.Name = "app"
	token, err := s.operations.Tokens.Create(s.t.Context(), s.root, service.CreateTokenRequest{TokenRequest: request})
	requireNoError(s.t, err)
	return token.Resource
}

type testClient struct {
	t      testing.TB
	conn   net.Conn
	reader *bufio.Reader
}

func (s *testServer) dial() *testClient {
	s.t.Helper()
	conn, err := net.Dial("tcp", s.Addr().String())
	requireNoError(s.t, err)
	s.t.Cleanup(func() { conn.Close() })
	requireNoError(s.t, conn.SetDeadline(time.Now().Add(time.Minute)))
	return &testClient{t: s.t, conn: conn, reader: bufio.NewReader(conn)}
}

func (s *testServer) dialWithToken(token string) *testClient {
	s.t.Helper()
	client := s.dial()
	client.assertReplies("AUTH " + token + " => +OK")
	return client
}

// encodeCommand encodes words that spaces separate.
func encodeCommand(command string) string {
	words := strings.Fields(command)
	encoded := redcon.AppendArray(nil, len(words))
	for _, word := range words {
		encoded = redcon.AppendBulkString(encoded, word)
	}
	return string(encoded)
}

func (c *testClient) send(input string) {
	c.t.Helper()
	_, err := io.WriteString(c.conn, input)
	requireNoError(c.t, err)
}

// readReply returns a reply on one line: a bulk string quoted, an array or a map
// in brackets, and anything else as it was sent.
func (c *testClient) readReply() string {
	c.t.Helper()
	line, err := c.reader.ReadString('\n')
	requireNoError(c.t, err)
	line = strings.TrimSuffix(line, "\r\n")
	length, _ := strconv.Atoi(line[1:])
	switch {
	case line[0] == '$' && length >= 0:
		content := make([]byte, length+2)
		_, err := io.ReadFull(c.reader, content)
		requireNoError(c.t, err)
		return strconv.Quote(string(content[:length]))
	case line[0] == '*':
		return fmt.Sprint(c.readReplies(length))
	case line[0] == '%':
		return "map" + fmt.Sprint(c.readReplies(2*length))
	}
	return line
}

func (c *testClient) readReplies(count int) (replies []string) {
	c.t.Helper()
	for range count {
		replies = append(replies, c.readReply())
	}
	return replies
}

// assertReplies sends lines of the form "COMMAND => REPLY" as one pipeline. A reply
// that ends in "..." is a prefix.
func (c *testClient) assertReplies(lines ...string) {
	c.t.Helper()
	var input strings.Builder
	for _, line := range lines {
		command, _, _ := strings.Cut(line, " => ")
		input.WriteString(encodeCommand(command))
	}
	c.send(input.String())
	for _, line := range lines {
		command, expected, _ := strings.Cut(line, " => ")
		c.assertReply(command, expected)
	}
}

func (c *testClient) assertReply(command, expected string) {
	c.t.Helper()
	actual := c.readReply()
	prefix, isPrefix := strings.CutSuffix(expected, "...")
	if actual != expected && (!isPrefix || !strings.HasPrefix(actual, prefix)) {
		c.t.Errorf("%.80s: reply = %s, expected %s", command, actual, expected)
	}
}

func (c *testClient) assertClosed() {
	c.t.Helper()
	rest, err := io.ReadAll(c.reader)
	if err != nil || len(rest) > 0 {
		c.t.Errorf("read %q and %v, expected the connection to be closed", rest, err)
	}
}
