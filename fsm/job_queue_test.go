package fsm

import (
	"encoding/binary"
	"errors"
	"slices"
	"strconv"
	"testing"

	"example.com/numero/internal/errorcode"
)

func isJobDone(machine *testMachine, number int64) bool {
	return readView(machine.Machine, func(v *View) bool { return must(v.GetJob(number)).Done })
}

func TestOneTenantsJobsDoNotDelayAnother(t *testing.T) {
	machine := newOrders(t)
	startErasure := func(reference string) (EraseResult, error) {
		op := NewErase("orders", "", nil, reference, "")
		return DecodeOutput(op, machine.applyOperation(op))
	}
	for index := range maxQueuedJobs {
		must(startErasure(strconv.Itoa(index)))
	}
	_, err := startErasure("one too many")
	assertEqual(t, "a full queue returns Overloaded", errors.Is(err, errorcode.Overloaded), true)

	machine.tenant = "other"
	check(machine.defineSequence("orders", newDefinition("A{seq}")))
	job := must(startErasure("a")).Job
	machine.applyCommands(EncodeTick())
	machine.applyCommands(EncodeTick())
	assertEqual(t, "the other tenant's job is done after two ticks", isJobDone(machine, job), true)
	assertEqual(t, "the first tenant's last job is done", isJobDone(machine, job-1), false)

	finished := machine.live.meta.JobsDone
	machine.applyCommands(slices.Repeat([][]byte{EncodeTick()}, 10)...)
	assertEqual(t, "jobs finished by ten ticks of one entry", machine.live.meta.JobsDone-finished, 1)
	machine.runDueTicks()
	assertEqual(t, "the first tenant's last job is done in the end", isJobDone(machine, job-1), true)
	machine.checkReplica(clearCaches)
}

func TestOneTenantsTokensDoNotBlockOthers(t *testing.T) {
	machine := newTestMachine(t)
	var serial uint64
	encodeCreate := func(tenant string, creator TokenID) ([]byte, TokenID) {
		serial++
		token := Token{Name: "t", Role: "admin", Tenant: tenant}
		binary.BigEndian.PutUint64(token.Hash[:], 2*serial)
		return (&Command{Token: creator, Operation: &CreateToken{Token: token}}).Encode(Version), token.Hash.ID()
	}
	first, admin := encodeCreate("noisy", 0)
	commands := [][]byte{first}
	for range maxTokens {
		command, _ := encodeCreate("noisy", admin)
		commands = append(commands, command)
	}
	results := machine.applyCommands(commands...)
	assertEqual(t, "error of the last token within the quota", results[maxTokens-1].Error, nil)
	assertEqual(t, "code of the first token past it", results[maxTokens].Error.Code, errorcode.Conflict)
	for _, tenant := range []string{"", "quiet", "noisy"} {
		command, _ := encodeCreate(tenant, 0)
		assertEqual(t, "error of root's token for tenant "+tenant, machine.applyCommands(command)[0].Error, nil)
	}
}
