package loadgen

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
)

// RedisWait is the commands that follow a pipeline of INCR, to wait until it is durable.
type RedisWait struct {
	commands string
	// replies are the acceptable ones. All have the same number of lines.
	replies []string
}

var (
	// NoWait sends no further command.
	NoWait = RedisWait{replies: []string{""}}
	// WaitAOF waits for a sync on the primary and on one replica. A replica replies
	// to the primary's query before it syncs, and is not queried again until the
	// next request or the next second, so this suits only a busy server.
	WaitAOF = RedisWait{formatRESPCommand("WAITAOF", "1", "1", "0"), []string{"*2\r\n:1\r\n:1\r\n", "*2\r\n:1\r\n:2\r\n"}}
	// WaitThenWaitAOF sends WAIT first, so that WAITAOF queries a replica that has synced.
	WaitThenWaitAOF = RedisWait{formatRESPCommand("WAIT", "1", "0") + WaitAOF.commands, []string{
		":1\r\n" + WaitAOF.replies[0], ":1\r\n" + WaitAOF.replies[1], ":2\r\n" + WaitAOF.replies[0], ":2\r\n" + WaitAOF.replies[1],
	}}
)

func formatRESPCommand(args ...string) string {
	var command strings.Builder
	fmt.Fprintf(&command, "*%d\r\n", len(args))
	for _, arg := range args {
		fmt.Fprintf(&command, "$%d\r\n%s\r\n", len(arg), arg)
	}
	return command.String()
}

// NewRESPAuth returns a handshake for NewEpollDriver that sends AUTH with token.
func NewRESPAuth(token string) func(io.ReadWriter) error {
	return func(conn io.ReadWriter) error {
		if _, err := io.WriteString(conn, formatRESPCommand("AUTH", token)); err != nil {
			return err
		}
		reply, err := bufio.NewReader(conn).ReadString('\n')
		if err == nil && reply != "+OK\r\n" {
			return fmt.Errorf("AUTH returned %q", reply)
		}
		return err
	}
}

type respIncr struct {
	request               string
	depth, replyLineCount int
	wait                  RedisWait
}

// NewRESPIncr returns the Protocol whose request is a pipeline of depth times `INCR key`, and then wait.
func NewRESPIncr(key string, depth int, wait RedisWait) Protocol {
	return &respIncr{
		request: strings.Repeat(formatRESPCommand("INCR", key), depth) + wait.commands,
		depth:   depth, replyLineCount: depth + strings.Count(wait.replies[0], "\n"), wait: wait,
	}
}

func (r *respIncr) AppendRequest(buffer []byte, _ int64, _ *Response) []byte {
	return append(buffer, r.request...)
}

func (r *respIncr) ParseResponse(data []byte, response *Response) error {
	if start := bytes.IndexByte(data, '-'); start >= 0 {
		response.closeConnection = true
		return fmt.Errorf("the server returned the error %.200q", data[start:])
	}
	if bytes.Count(data, []byte("\n")) < r.replyLineCount {
		return errIncomplete
	}
	for range r.depth {
		line, rest, _ := bytes.Cut(data, []byte("\r\n"))
		value, _ := ParseTrailingDigits(line)
		response.AddValue(value)
		data = rest
	}
	if !slices.Contains(r.wait.replies, string(data)) {
		return fmt.Errorf("the server reports no sync on a majority: %q", data)
	}
	return nil
}
