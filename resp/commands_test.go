package resp

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/numero/api"
	"example.com/numero/service"
)

func TestCounterCommands(t *testing.T) {
	s := startServer(t)
	s.defineSequence("shipments", api.Definition{Format: "{seq}", Scoped: true})
	lines := []string{
		"GET ids => $-1", "EXISTS ids => :0", "TTL ids => :-2",
		"SETNX ids 0 => :1", "INCR ids => :1", "incr ids => :2", "INCRBY ids 10 => :12",
		"EXPIRE ids 1 => :1", "PEXPIREAT ids 1 NX => :1",
		`GET ids => "12"`, "EXISTS ids => :1", "TTL ids => :-1",
		"SETNX ids 0 => :0", "SETNX ids 500 => :0", "SET ids 500 NX => $-1", "INCR ids => :13",
		`NUMERO.RESERVE ids COUNT 2 => ["ID-14" "ID-15"]`,
		`NUMERO.RESERVE ids KEY k => ["ID-16"]`, `NUMERO.RESERVE ids KEY k => ["ID-16"]`,
		`NUMERO.RESERVE ids reference r => ["ID-17"]`, `NUMERO.RESERVE ids reference r => ["ID-17"]`,

		"INCR shipments:20240315 => :1", "INCR shipments:a:b => :1", `NUMERO.RESERVE shipments SCOPE a:b => ["2"]`,
		"SET shipments:old 41 EX 60 NX => +OK", "INCR shipments:old => :42",
		"INCR shipments:OLD => -CONFLICT...",
		`INCR shipments => -INVALID_REQUEST sequence "shipments" is scoped...`,
		`GET shipments => -INVALID_REQUEST sequence "shipments" is scoped...`,
		"INCR shipments: => -INVALID_REQUEST...",
		"INCR missing => -NOT_FOUND...", "INCR ids:x => -NOT_FOUND key...", "EXPIRE missing 1 => -NOT_FOUND...", "GET missing => -NOT_FOUND...",

		"INCRBY ids 0 => -INVALID_REQUEST count is 0...", "INCRBY ids -1 => -INVALID_REQUEST INCRBY would move a counter back...",
		`INCRBY ids x => -INVALID_REQUEST "x" is not a 64-bit integer`, "INCR => -INVALID_REQUEST wrong arguments; the syntax is INCR key",
		"NUMERO.RESERVE ids COUNT => -INVALID_REQUEST option...", "NUMERO.RESERVE ids COUNT 1 COUNT 2 => -INVALID_REQUEST option...",
		"DEL ids => -INVALID_REQUEST DEL would let numbers repeat...", "DECR ids => -INVALID_REQUEST DECR would move...",
		"SET ids 1 => -INVALID_REQUEST SET could move...", "EVAL x 0 => -INVALID_REQUEST EVAL is not supported...", "LPUSH a b => -INVALID_REQUEST unknown command...",
		"INCR ids => :18",
	}
	// Reads take another path when no write shares their pipeline.
	pipelined := startServer(t)
	pipelined.defineSequence("shipments", api.Definition{Format: "{seq}", Scoped: true})
	pipelined.dialWithToken(rootToken).assertReplies(lines...)
	client := s.dialWithToken(rootToken)
	for _, line := range lines {
		client.assertReplies(line)
	}
}

func TestIncrementIsRejectedWhereAValueCanRecur(t *testing.T) {
	s := startServer(t)
	client := s.dialWithToken(rootToken)
	for feature, definition := range map[string]api.Definition{
		"reset: yearly":      {Format: "{yyyy}-{seq}"},
		"allow_repeats":      {Format: "{seq}", AllowRepeats: true},
		"per":                {Format: "{$store|main}-{seq}", Per: []string{"store"}},
		"{random} or {uuid}": {Format: "{random:6}"},
	} {
		key := strings.Trim(feature[:3], "{")
		s.defineSequence(key, definition)
		expected := fmt.Sprintf("-CONFLICT the values of sequence %q are not unique as integers, because it has %s;...", key, feature)
		client.assertReplies("INCR "+key+" => "+expected, "GET "+key+" => "+expected, "SETNX "+key+" 5 => "+expected, "NUMERO.RESERVE "+key+` => ["...`)
	}
}

func TestKeyThatMatchesTwoSequencesIsRejected(t *testing.T) {
	s := startServer(t)
	s.defineSequence("shop", api.Definition{Format: "{seq}", Scoped: true})
	client := s.dialWithToken(rootToken)
	client.assertReplies("INCR shop:eu => :1")
	s.defineSequence("shop:eu", api.Definition{Format: "{seq}"})
	const ambiguous = `-CONFLICT key "shop:eu" matches the sequences "shop" and "shop:eu"...`
	client.assertReplies("INCR shop:eu => "+ambiguous, "INCR shop:us => :1")
	requireNoError(t, s.operations.Sequences.Delete(t.Context(), s.root, "shop", service.DeleteRequest{Force: true}))
	client.assertReplies("INCR shop:eu => " + ambiguous)
}

func TestIncrementByTakesContiguousValues(t *testing.T) {
	s := startServer(t)
	s.defineSequence("tens", api.Definition{Format: "{seq}", Start: new(api.Value(10)), Step: new(api.Value(10))})
	for _, number := range []string{"ID-3", "ID-6"} {
		_, err := s.operations.Numbers.Claim(t.Context(), s.root, "ids", service.ClaimRequest{ClaimRequest: api.ClaimRequest{Number: number}})
		requireNoError(t, err)
	}
	s.dialWithToken(rootToken).assertReplies("INCRBY ids 4 => :10", "INCR tens => :10", "INCR tens => :20", "INCRBY tens 2 => -CONFLICT INCRBY needs step 1...")
	gaps, err := s.operations.Ledger.ListGaps(t.Context(), s.root, "ids", service.CounterQuery{PageRequest: service.PageRequest{PageSize: 10}})
	requireNoError(t, err)
	var actual []string
	for _, gap := range gaps.Items {
		actual = append(actual, fmt.Sprint(gap.First, "-", gap.Last, " ", gap.Cause))
	}
	if expected := []string{"1-2 advance", "4-5 advance"}; !slices.Equal(actual, expected) {
		t.Errorf("gaps = %q, expected %q", actual, expected)
	}
}

func TestPipelineSharesOneEntryAndFailsOnlyPastMax(t *testing.T) {
	s := startServer(t)
	s.defineSequence("few", api.Definition{Format: "{seq}", Max: new(api.Value(150))})
	client := s.dialWithToken(rootToken)
	var lines []string
	for value := 1; value <= 200; value++ {
		if value <= 150 {
			lines = append(lines, fmt.Sprint("INCR few => :", value))
		} else {
			lines = append(lines, "INCR few => -EXHAUSTED...")
		}
	}
	lines = append(lines, `GET few => "150"`, `NUMERO.RESERVE ids => ["ID-1"]`, `NUMERO.RESERVE ids => ["ID-2"]`, "PING => +PONG")
	before := s.node.GetState().GetAppliedIndex()
	client.assertReplies(lines...)
	if entryCount := s.node.GetState().GetAppliedIndex() - before; entryCount != 1 {
		t.Errorf("the pipeline took %d log entries, expected 1", entryCount)
	}
	page, err := s.operations.Ledger.ListRecords(t.Context(), s.root, "few", service.RecordQuery{PageRequest: service.PageRequest{PageSize: 1000}})
	requireNoError(t, err)
	if len(page.Items) != 150 || page.Items[149].Number != "150" || page.Items[149].Caller != "root" {
		t.Errorf("the ledger has %d records, expected one by root for each of 150 commands", len(page.Items))
	}
}

func TestPipelineLongerThanOneEntryKeepsItsOrder(t *testing.T) {
	var lines []string
	for value := 1; value <= 3*api.MaxItems; value++ {
		lines = append(lines, fmt.Sprint("INCR ids => :", value))
		if value%7 == 0 {
			lines = append(lines, "EXPIRE ids 60 => :1")
		}
	}
	startServer(t).dialWithToken(rootToken).assertReplies(lines...)
}

func TestTransactions(t *testing.T) {
	s := startServer(t)
	client := s.dialWithToken(rootToken)
	for _, line := range []string{"MULTI => +OK", "INCR ids => +QUEUED", "GET ids => +QUEUED", "INCR missing => +QUEUED", "PING => +QUEUED", "NUMERO.RESERVE ids => +QUEUED"} {
		client.assertReplies(line)
	}
	before := s.node.GetState().GetAppliedIndex()
	client.send(encodeCommand("EXEC"))
	if reply := client.readReply(); !strings.HasPrefix(reply, `[:1 "1" -NOT_FOUND`) || !strings.HasSuffix(reply, `+PONG ["ID-2"]]`) {
		t.Errorf("EXEC replied %s", reply)
	}
	if entryCount := s.node.GetState().GetAppliedIndex() - before; entryCount != 1 {
		t.Errorf("the transaction took %d log entries, expected 1", entryCount)
	}
	client.assertReplies(
		"MULTI => +OK", "INCR ids => +QUEUED", "DISCARD => +OK",
		"MULTI => +OK", "INCR ids => +QUEUED", "DEL ids => -INVALID_REQUEST...", "EXEC => -INVALID_REQUEST EXECABORT...",
		"MULTI => +OK", "MULTI => -INVALID_REQUEST...", "AUTH x => -INVALID_REQUEST...", "DISCARD => +OK",
		"EXEC => -INVALID_REQUEST EXEC without MULTI", "MULTI => +OK", "EXEC => []",
		"MULTI => +OK", "INCR ids => +QUEUED", "INCR ids => +QUEUED", "EXEC => [:3 :4]", "INCR ids => :5",
	)
	tooMany := slices.Repeat([]string{"INCR ids => +QUEUED"}, api.MaxItems)
	client.assertReplies(slices.Concat([]string{"MULTI => +OK"}, tooMany, []string{"INCR ids => -TOO_LARGE...", "EXEC => -INVALID_REQUEST EXECABORT...", "INCR ids => :6"})...)
}

func TestConnectionCommands(t *testing.T) {
	client := startServer(t).dial()
	client.assertReplies(
		"INCR ids => -NOAUTH...", "PING => -NOAUTH...", "HELLO 3 => -NOAUTH...", "AUTH wrong => -WRONGPASS...", "HELLO 4 => -INVALID_REQUEST NOPROTO...",
		"HELLO 2 AUTH default "+rootToken+` => ["server" "numero" "version" "7.2.0" "proto" :2...`, "GET ids => $-1",
		`HELLO 3 SETNAME app => map["server" "numero" "version" "7.2.0" "proto" :3...`, "GET ids => _",
		`CLIENT GETNAME => "app"`, "CLIENT SETINFO lib-name x => +OK", "CLIENT KILL x => -INVALID_REQUEST...",
		"PING => +PONG", `ECHO a => "a"`, "SELECT 0 => +OK", "SELECT 1 => -INVALID_REQUEST...",
		`INFO => "# Server\r\nredis_version:7.2.0...`, "COMMAND => []", "COMMAND DOCS => map[]", "WAIT 1 0 => :0", "WAITAOF 1 0 0 => [:1 :0]",
		"INCR ids => :1", "AUTH other "+rootToken+" => +OK", `INCR ids => -NOT_FOUND tenant "other"...`, "QUIT => +OK",
	)
	client.assertClosed()
}

func TestTokensLimitCommands(t *testing.T) {
	s := startServer(t)
	s.defineSequence("secret", api.Definition{Format: "{seq}", Scoped: true})
	s.dialWithToken(s.createToken(api.TokenRequest{Role: api.RoleRead}).Token).assertReplies("GET ids => $-1", "INCR ids => -FORBIDDEN...")

	token := s.createToken(api.TokenRequest{Role: api.RoleReserve, Tenant: api.DefaultTenant, Sequence: "ids"})
	client := s.dialWithToken(token.Token)
	client.assertReplies(
		"SETNX ids 0 => :1", "SETNX ids 9 => -FORBIDDEN...", "INCR ids => :1", "AUTH other "+token.Token+" => -WRONGPASS...",
		"INCR secret:a => -FORBIDDEN...", "GET secret:a => -FORBIDDEN...", "INCR missing:a => -FORBIDDEN...", "NUMERO.RESERVE secret SCOPE a => -FORBIDDEN...",
	)
	requireNoError(t, s.operations.Tokens.Revoke(t.Context(), s.root, token.ID))
	for _, command := range []string{"INCR ids", "GET ids", "EXPIRE ids 1"} {
		client.assertReplies(command + " => -UNAUTHENTICATED...")
	}

	limited := s.dialWithToken(s.createToken(api.TokenRequest{Role: api.RoleReserve, Rate: 2}).Token)
	limited.assertReplies("INCR ids => :2", "INCR ids => :3", "INCR ids => -RATE_LIMITED...")
}
