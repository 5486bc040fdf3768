package fsm

import (
	"bytes"
	"hash/maphash"

	"example.com/numero/internal/codec"
)

// Coalescer merges the equal reserves of one batch into repeat commands, and splits
// their results again. Its zero value is ready, and Reset prepares it for the
// next batch. It is not safe for concurrent use.
type Coalescer struct {
	merged []mergedCommand
	// targets contains, for each added command, its index in merged.
	targets []int
	// latestByHash maps each hash to the last merged command that has it.
	latestByHash map[uint64]int
	decoder      commandDecoder
	seed         maphash.Seed
	added        [][]byte
	hasMerged    bool
	// minTarget keeps a command from moving before an earlier one of its request.
	minTarget int
}

type mergedCommand struct {
	// reserve is the command without any repeat header, and count its copies.
	reserve []byte
	count   int
	// memberCount is how many added commands it represents.
	memberCount  int
	firstMember  int
	isRepeatable bool // known once memberCount is above 1
	runs         []ResultRun
}

// Reset discards the batch.
func (c *Coalescer) Reset() {
	clear(c.merged)
	clear(c.added)
	clear(c.latestByHash)
	c.merged, c.added, c.targets = c.merged[:0], c.added[:0], c.targets[:0]
	c.hasMerged, c.minTarget = false, 0
}

// BeginRequest starts a list of commands that keep their order among themselves.
// Different requests of one batch are concurrent, so they may be reordered.
func (c *Coalescer) BeginRequest() { c.minTarget = 0 }

// AddCommand adds a command of the current request. It must not change until Reset.
func (c *Coalescer) AddCommand(command []byte) {
	if c.latestByHash == nil {
		c.latestByHash = map[uint64]int{}
		c.seed = maphash.MakeSeed()
	}
	reserve, count, _ := splitRepeat(command)
	hash := maphash.Bytes(c.seed, reserve)
	target, found := c.latestByHash[hash]
	if found && target >= c.minTarget && c.canMerge(&c.merged[target], reserve, count) {
		c.hasMerged = true
	} else {
		target = len(c.merged)
		c.latestByHash[hash] = target
		c.merged = append(c.merged, mergedCommand{reserve: reserve, firstMember: len(c.added)})
	}
	c.merged[target].count += count
	c.merged[target].memberCount++
	c.targets = append(c.targets, target)
	c.added = append(c.added, command)
	c.minTarget = target
}

func (c *Coalescer) canMerge(target *mergedCommand, reserve []byte, count int) bool {
	if target.count+count > MaxRepeatCount || !bytes.Equal(target.reserve, reserve) || GetCommandFormat(reserve) == Format1 {
		return false
	}
	if !target.isRepeatable && len(reserve) > 1 && opcode(reserve[1]) == opReserve {
		command, err := c.decoder.decodeCommand(reserve)
		target.isRepeatable = err == nil && command.Operation.(*Reserve).IsRepeatable()
	}
	return target.isRepeatable
}

// BuildCommands returns the commands to propose in place of those that were added.
func (c *Coalescer) BuildCommands() [][]byte {
	commands := make([][]byte, len(c.merged))
	for index := range c.merged {
		merged := &c.merged[index]
		commands[index] = c.added[merged.firstMember]
		if merged.memberCount > 1 {
			commands[index] = AppendRepeat(nil, merged.reserve, merged.count)
		}
	}
	return commands
}

// SplitResults takes the results of BuildCommands, and returns for each added
// command the result that it would have had on its own.
func (c *Coalescer) SplitResults(results [][]byte) (split [][]byte, err error) {
	if len(results) != len(c.merged) {
		return nil, codec.ErrMalformed
	}
	if !c.hasMerged {
		return results, nil
	}
	split = make([][]byte, len(c.added))
	encoder := newEncoder(make([]byte, 0, 48*len(c.added)))
	for index, target := range c.targets {
		merged := &c.merged[target]
		if merged.memberCount == 1 {
			split[index] = results[target]
			continue
		}
		if index == merged.firstMember {
			merged.runs, err = ParseResultRuns(results[target])
			if err != nil {
				return nil, err
			}
		}
		start := len(encoder.Output)
		if !merged.takeResult(&encoder, c.added[index]) {
			return nil, codec.ErrMalformed
		}
		split[index] = encoder.Output[start:len(encoder.Output):len(encoder.Output)]
	}
	return split, nil
}

// takeResult encodes the result of the next member, and removes it from the runs.
// It returns false if the runs are too short.
func (m *mergedCommand) takeResult(encoder *packer, member []byte) bool {
	_, remaining, isRepeat := splitRepeat(member)
	for remaining > 0 {
		if len(m.runs) == 0 {
			return false
		}
		run := &m.runs[0]
		part := *run
		part.Count = min(run.Count, remaining)
		if isRepeat {
			encoder.Output = part.appendTo(encoder.Output)
		} else {
			part.Result.pack(encoder)
		}
		remaining -= part.Count
		run.skipCopies(part.Count)
		if run.Count == 0 {
			m.runs = m.runs[1:]
		}
	}
	return true
}
