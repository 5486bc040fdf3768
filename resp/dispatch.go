package resp

import (
	"strings"

	"example.com/numero/internal/catalog"
	"example.com/numero/service"
)

// unknownCommandName labels the metrics of input that is no supported command.
const unknownCommandName = "unknown"

// command describes one supported command.
type command struct {
	name string
	// usage is shown when the number of arguments, not counting the name, is
	// below minArguments or above maxArguments.
	usage                      string
	minArguments, maxArguments int
	// Exactly one of parse and control is set. parse returns a step that can be
	// queued in a transaction. control changes the connection, and adds its own steps.
	parse             func(c *connection, arguments [][]byte) (step, error)
	control           func(c *connection, arguments [][]byte) error
	allowedBeforeAuth bool
}

const anyCount = maxCommandBytes

var commandsByName = map[string]*command{}

func init() {
	const reserveUsage = "sequence [COUNT n] [SCOPE s] [DATE d] [REFERENCE r] [KEY idempotency_key] [VAR name value]..."
	for _, c := range []command{
		{name: "NUMERO.RESERVE", usage: reserveUsage, minArguments: 1, maxArguments: anyCount, parse: parseReserve},
		{name: "INCR", usage: "key", minArguments: 1, maxArguments: 1, parse: parseIncrement},
		{name: "INCRBY", usage: "key n", minArguments: 2, maxArguments: 2, parse: parseIncrement},
		{name: "GET", usage: "key", minArguments: 1, maxArguments: 1, parse: newReadParser(writeLastValue)},
		{name: "EXISTS", usage: "key", minArguments: 1, maxArguments: 1, parse: newReadParser(writeIsUsed)},
		{name: "TTL", usage: "key", minArguments: 1, maxArguments: 1, parse: newReadParser(writeTimeToLive)},
		{name: "PTTL", usage: "key", minArguments: 1, maxArguments: 1, parse: newReadParser(writeTimeToLive)},
		{name: "EXPIRE", usage: "key seconds [NX|XX|GT|LT]", minArguments: 2, maxArguments: 4, parse: parseExpire},
		{name: "PEXPIRE", usage: "key milliseconds [NX|XX|GT|LT]", minArguments: 2, maxArguments: 4, parse: parseExpire},
		{name: "EXPIREAT", usage: "key unix_seconds [NX|XX|GT|LT]", minArguments: 2, maxArguments: 4, parse: parseExpire},
		{name: "PEXPIREAT", usage: "key unix_milliseconds [NX|XX|GT|LT]", minArguments: 2, maxArguments: 4, parse: parseExpire},
		{name: "SETNX", usage: "key value", minArguments: 2, maxArguments: 2, parse: parseSetIfUnused},
		{name: "SET", usage: "key value NX", minArguments: 2, maxArguments: 5, parse: parseSet},

		{name: "PING", usage: "[message]", maxArguments: 1, parse: parsePing},
		{name: "ECHO", usage: "message", minArguments: 1, maxArguments: 1, parse: parsePing},
		{name: "SELECT", usage: "0", minArguments: 1, maxArguments: 1, parse: parseSelect},
		{name: "CLIENT", usage: "subcommand", minArguments: 1, maxArguments: anyCount, parse: parseClient},
		{name: "INFO", maxArguments: anyCount, parse: parseInfo},
		{name: "COMMAND", maxArguments: anyCount, parse: parseCommandList},
		{name: "WAIT", usage: "replicas timeout", minArguments: 2, maxArguments: 2, parse: parseWait},
		{name: "WAITAOF", usage: "local replicas timeout", minArguments: 3, maxArguments: 3, parse: parseWait},

		{name: "MULTI", control: beginTransaction},
		{name: "EXEC", control: executeTransaction},
		{name: "DISCARD", control: abortTransaction},
		{name: "AUTH", usage: "[tenant] token", minArguments: 1, maxArguments: 2, control: handleAuth, allowedBeforeAuth: true},
		{name: "HELLO", usage: "[2|3 [AUTH tenant token] [SETNAME name]]", maxArguments: 6, control: handleHello, allowedBeforeAuth: true},
		{name: "QUIT", maxArguments: anyCount, control: handleQuit, allowedBeforeAuth: true},
	} {
		commandsByName[c.name] = &c
	}
}

func findCommand(name []byte) *command {
	if found := commandsByName[string(name)]; found != nil {
		return found
	}
	var buffer [16]byte
	if len(name) > len(buffer) {
		return nil
	}
	for index, character := range name {
		if 'a' <= character && character <= 'z' {
			character -= 'a' - 'A'
		}
		buffer[index] = character
	}
	return commandsByName[string(buffer[:len(name)])]
}

// dispatchCommand adds a command, or its error, to the pipeline or the transaction.
// canRepeat reports whether it became the pipeline's last step. An error ends the connection.
func (c *connection) dispatchCommand(arguments [][]byte) (canRepeat bool, err error) {
	name, arguments := arguments[0], arguments[1:]
	found := findCommand(name)
	switch {
	case found == nil && isHTTPRequest(name):
		return false, service.NewInvalidError("", catalog.RedisReceivedHTTP())
	case !c.isAuthenticated && (found == nil || !found.allowedBeforeAuth):
		c.rejectCommand(unknownCommandName, errNoAuth)
	case found == nil:
		c.rejectCommand(unknownCommandName, newUnsupportedError(string(name)))
	case len(arguments) < found.minArguments || len(arguments) > found.maxArguments:
		c.rejectCommand(found.name, service.NewInvalidError("", catalog.RedisUsage(strings.TrimSpace(found.name+" "+found.usage))))
	case found.control != nil:
		return false, found.control(c, arguments)
	default:
		parsed, err := found.parse(c, arguments)
		parsed.name = found.name
		switch {
		case err != nil:
			c.rejectCommand(found.name, err)
		case c.transaction != nil:
			c.queueInTransaction(parsed, len(c.reader.previous))
		default:
			c.addSteps(parsed)
			return true, nil
		}
	}
	return false, nil
}

// rejectCommand replies with an error. Inside MULTI it also makes EXEC fail.
func (c *connection) rejectCommand(name string, err error) {
	if c.transaction != nil {
		c.transaction.hasFailed = true
	}
	c.addSteps(step{name: name, err: err})
}

// isHTTPRequest recognizes a line that a browser sends before a request's body, in
// which a web page could otherwise put commands.
func isHTTPRequest(name []byte) bool {
	return isKeyword(name, "POST") || isKeyword(name, "Host:")
}

func isKeyword(argument []byte, keyword string) bool {
	return len(argument) == len(keyword) && strings.EqualFold(string(argument), keyword)
}

// newUnsupportedError says why Numero lacks a Redis command, and what to use.
func newUnsupportedError(name string) error {
	upper := strings.ToUpper(name)
	message := catalog.RedisUnknownCommand(name)
	switch upper {
	case "DEL", "UNLINK", "GETDEL", "FLUSHDB", "FLUSHALL", "RENAME", "RENAMENX":
		message = catalog.RedisDeleteUnsupported(upper)
	case "DECR", "DECRBY":
		message = catalog.RedisDecrementUnsupported(upper)
	case "SET", "SETEX", "PSETEX", "GETSET", "MSET", "MSETNX":
		message = catalog.RedisSetUnsupported(upper)
	case "EVAL", "EVALSHA", "SCRIPT", "FCALL", "FUNCTION", "WATCH", "UNWATCH":
		message = catalog.RedisScriptUnsupported(upper)
	}
	return service.NewInvalidError("", message)
}
