package resp

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/redcon"

	"example.com/numero/api"
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/service"
)

const (
	// compatibleRedisVersion is the Redis version whose replies this package follows.
	// Clients select features by it.
	compatibleRedisVersion = "7.2.0"
	// defaultUser is the user name that Redis clients send when they have none.
	defaultUser = "default"
)

var pongReply = redcon.AppendString(nil, "PONG")

func parsePing(_ *connection, arguments [][]byte) (step, error) {
	if len(arguments) == 0 {
		return step{reply: pongReply}, nil
	}
	return step{reply: redcon.AppendBulk(nil, arguments[0])}, nil
}

func parseSelect(_ *connection, arguments [][]byte) (step, error) {
	if string(arguments[0]) != "0" {
		return step{}, service.NewInvalidError("", catalog.RedisDatabaseUnsupported())
	}
	return step{reply: okReply}, nil
}

func parseClient(c *connection, arguments [][]byte) (step, error) {
	switch subcommand := strings.ToUpper(string(arguments[0])); {
	case subcommand == "ID":
		return step{reply: redcon.AppendInt(nil, c.id)}, nil
	case subcommand == "GETNAME" && c.clientName == "":
		return step{reply: c.writer.appendNull(nil)}, nil
	case subcommand == "GETNAME":
		return step{reply: redcon.AppendBulkString(nil, c.clientName)}, nil
	case subcommand == "SETNAME" && len(arguments) == 2:
		return step{reply: okReply}, c.setClientName(arguments[1])
	case subcommand == "SETINFO" || subcommand == "NO-EVICT" || subcommand == "NO-TOUCH":
		return step{reply: okReply}, nil
	default:
		return step{}, newUnsupportedError("CLIENT " + subcommand)
	}
}

func (c *connection) setClientName(name []byte) error {
	if len(name) > api.MaxTextBytes {
		return service.NewError(errorcode.TooLarge, "", catalog.RedisClientNameTooLong(api.MaxTextBytes))
	}
	c.clientName = string(name)
	return nil
}

// parseInfo reports the role master on every node, since every node accepts writes.
func parseInfo(c *connection, _ [][]byte) (step, error) {
	text := fmt.Sprintf("# Server\r\nredis_version:%s\r\nredis_mode:standalone\r\nserver_name:numero\r\nnumero_version:%s\r\n\r\n"+
		"# Persistence\r\nloading:0\r\n\r\n# Replication\r\nrole:master\r\n\r\n# Cluster\r\ncluster_enabled:0\r\n",
		compatibleRedisVersion, c.server.options.Version)
	return step{reply: redcon.AppendBulkString(nil, text)}, nil
}

// parseCommandList describes no command. Clients use the list only for hints and
// for routing in Redis Cluster.
func parseCommandList(c *connection, arguments [][]byte) (step, error) {
	switch {
	case len(arguments) > 0 && isKeyword(arguments[0], "COUNT"):
		return step{reply: redcon.AppendInt(nil, int64(len(commandsByName)))}, nil
	case len(arguments) > 0 && isKeyword(arguments[0], "DOCS"):
		return step{reply: c.writer.appendMapHeader(nil, 0)}, nil
	default:
		return step{reply: redcon.AppendArray(nil, 0)}, nil
	}
}

// parseWait answers WAIT and WAITAOF without waiting: every earlier reply followed
// a sync on a majority, which is the leader and this many replicas.
func parseWait(c *connection, arguments [][]byte) (step, error) {
	for _, argument := range arguments {
		if _, err := parseInteger(argument); err != nil {
			return step{}, err
		}
	}
	var reply []byte
	if len(arguments) == 3 {
		reply = redcon.AppendInt(redcon.AppendArray(nil, 2), 1)
	}
	return step{reply: redcon.AppendInt(reply, int64(c.operations.Health.GetQuorumSize()-1))}, nil
}

// prepareSessionChange replies to the earlier commands, which belong to the present
// principal and protocol. It returns an error inside MULTI.
func (c *connection) prepareSessionChange(name string) error {
	if c.transaction != nil {
		return service.NewInvalidError("", catalog.RedisNotInTransaction(name))
	}
	c.executePipeline()
	return nil
}

func (c *connection) authenticateUser(user, token []byte) error {
	credentials := service.Credentials{Token: string(token)}
	if string(user) != defaultUser {
		credentials.Tenant = string(user)
	}
	err := c.authenticate(credentials)
	if errors.Is(err, errorcode.Unauthenticated) || errors.Is(err, errorcode.Forbidden) || errors.Is(err, errorcode.InvalidRequest) {
		return prefixedError{"WRONGPASS", err}
	}
	return err
}

func handleAuth(c *connection, arguments [][]byte) error {
	err := c.prepareSessionChange("AUTH")
	if err == nil {
		user := []byte(defaultUser)
		if len(arguments) == 2 {
			user = arguments[0]
		}
		err = c.authenticateUser(user, arguments[len(arguments)-1])
	}
	c.finishControl("AUTH", okReply, err)
	return nil
}

func handleHello(c *connection, arguments [][]byte) error {
	err := c.prepareSessionChange("HELLO")
	if err == nil {
		err = c.applyHelloOptions(arguments)
	}
	protocolVersion := int64(2)
	if c.writer.isRESP3 {
		protocolVersion = 3
	}
	reply := c.writer.appendMapHeader(nil, 7)
	for _, text := range []string{"server", "numero", "version", compatibleRedisVersion, "proto"} {
		reply = redcon.AppendBulkString(reply, text)
	}
	reply = redcon.AppendInt(reply, protocolVersion)
	reply = redcon.AppendInt(redcon.AppendBulkString(reply, "id"), c.id)
	for _, text := range []string{"mode", "standalone", "role", "master", "modules"} {
		reply = redcon.AppendBulkString(reply, text)
	}
	c.finishControl("HELLO", redcon.AppendArray(reply, 0), err)
	return nil
}

// applyHelloOptions changes the protocol only if every option succeeds.
func (c *connection) applyHelloOptions(arguments [][]byte) error {
	isRESP3 := c.writer.isRESP3
	if len(arguments) > 0 {
		version := string(arguments[0])
		if version != "2" && version != "3" {
			return service.NewInvalidError("", catalog.RedisProtocolUnsupported())
		}
		isRESP3, arguments = version == "3", arguments[1:]
	}
	for len(arguments) > 0 {
		var err error
		switch {
		case isKeyword(arguments[0], "AUTH") && len(arguments) >= 3:
			err = c.authenticateUser(arguments[1], arguments[2])
			arguments = arguments[3:]
		case isKeyword(arguments[0], "SETNAME") && len(arguments) >= 2:
			err = c.setClientName(arguments[1])
			arguments = arguments[2:]
		default:
			err = service.NewInvalidError("", catalog.RedisUsage("HELLO "+commandsByName["HELLO"].usage))
		}
		if err != nil {
			return err
		}
	}
	if !c.isAuthenticated {
		return errNoAuth
	}
	c.writer.isRESP3 = isRESP3
	return nil
}

func (c *connection) finishControl(name string, reply []byte, err error) {
	if err != nil {
		c.rejectCommand(name, err)
		return
	}
	c.addSteps(step{name: name, reply: reply})
}

func handleQuit(c *connection, _ [][]byte) error {
	c.addSteps(step{name: "QUIT", reply: okReply})
	return errQuit
}
