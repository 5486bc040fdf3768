package fsm

import (
	"slices"
	"strings"

	"example.com/numero/audit"
	"example.com/numero/rule"
)

// treeID names the audit tree of one sequence and period: the sequence's id, the
// period's name and a zero byte.
type treeID string

func getTreeID(seq SequenceID, period string) treeID {
	return treeID(key("").appendInt64(int64(seq)) + key(period) + "\x00")
}

// parseTreeID returns the tree with which a key continues after its table.
func parseTreeID(k key) treeID {
	return treeID(k[1 : sequencePrefixLen+strings.IndexByte(string(k[sequencePrefixLen:]), 0)+1])
}

func (id treeID) getKey(t table) key      { return t.getPrefix() + key(id) }
func (id treeID) getSequence() SequenceID { return id.getKey(tableTree).parseSequenceID() }
func (id treeID) getPeriod() string       { return string(id[sequencePrefixLen-1 : len(id)-1]) }

// treeState is how far a tree's records have been hashed.
type treeState struct {
	// The records before NextIndex on page NextPage, and those on earlier pages, are hashed.
	NextPage  int64 `cbor:"1,keyasint"`
	NextIndex int   `cbor:"2,keyasint,omitempty"`
	// Checkpointed covers the leaves of the last checkpoint, and Recent those since.
	Checkpointed audit.Range `cbor:"3,keyasint,omitempty"`
	Recent       audit.Range `cbor:"4,keyasint,omitempty"`
	// The last leaf is from page LastPage, which was written on the UTC day LastDay.
	LastPage int64 `cbor:"5,keyasint,omitempty"`
	LastDay  int64 `cbor:"6,keyasint,omitempty"`
}

// storedCheckpoint is a tree head. It is signed when it is read, so Apply uses no key.
type storedCheckpoint struct {
	// Added covers the leaves since the checkpoint before. Their records were
	// written on one day, so that retention deletes them at about the same time.
	Added     audit.Range  `cbor:"1,keyasint"`
	Root      audit.Hash   `cbor:"2,keyasint"`
	Time      int64        `cbor:"3,keyasint"`
	Reason    audit.Reason `cbor:"4,keyasint"`
	ForkCount int          `cbor:"5,keyasint,omitempty"`
	// IsPruned is set once retention has deleted any record of Added. The hashes
	// of Added then represent all of them.
	IsPruned bool `cbor:"6,keyasint,omitempty"`
}

// checkpointRequest asks for a checkpoint of each tree that has unhashed records.
type checkpointRequest struct {
	ThroughPage int64 `cbor:"1,keyasint"`
	// LastTree is the last tree that has its checkpoint.
	LastTree []byte `cbor:"2,keyasint,omitempty"`
}

// allSequences is the sequence of the daily checkpointRequest.
const allSequences SequenceID = 0

// checkpointStore hashes ledger records into audit trees. A reserve only marks its
// day as unhashed; ticks do the hashing, after a close and after each UTC midnight.
//
//	tableUnhashed           tree | day                    ->  nothing
//	tableTree               tree                          ->  treeState
//	tableCheckpoint         tree | number of last page    ->  storedCheckpoint
//	tableCheckpointRequest  sequence, or allSequences     ->  checkpointRequest
type checkpointStore struct {
	*state
	// marked caches a key of tableUnhashed for each busy sequence, to avoid writing it again.
	marked map[SequenceID]pageDate
}

func (s *checkpointStore) markUnhashed(seq SequenceID, date pageDate) {
	if last, found := s.marked[seq]; found && last == date {
		return
	}
	if s.marked == nil || len(s.marked) >= cachedSequences {
		s.marked = map[SequenceID]pageDate{}
	}
	s.marked[seq] = date
	s.put(getTreeID(seq, date.period).getKey(tableUnhashed).appendUint32(uint32(date.day)), nil)
}

// markPruned records that retention deleted a page with records of a tree.
func (s *checkpointStore) markPruned(tree treeID, pageNumber int64) {
	prefix := tree.getKey(tableCheckpoint)
	for k, data := range s.scanRange(prefix.appendInt64(pageNumber), prefix.getUpperBound(), false) {
		if checkpoint := parse[storedCheckpoint](data); !checkpoint.IsPruned {
			checkpoint.IsPruned = true
			s.save(k, &checkpoint)
		}
		return
	}
}

// requestCheckpoints asks for checkpoints that cover a sequence's records so far.
func (s *checkpointStore) requestCheckpoints(seq SequenceID) {
	if !s.meta.indexesLedgerPages() {
		return
	}
	k := tableCheckpointRequest.getSequencePrefix(seq)
	if _, found := s.load[checkpointRequest](k); !found {
		s.meta.Audit.RequestCount++
	}
	s.save(k, &checkpointRequest{ThroughPage: s.meta.PageCount})
}

func (s *checkpointStore) requestDailyCheckpoints() {
	s.meta.Audit.UnhashedDay = 0
	s.requestCheckpoints(allSequences)
}

func getUnhashedDay(unixMilli int64) int64 { return max(unixMilli, 0)/dayMillis + 1 }

// hasDueWork reports whether stepAudit has anything to do at a time of the wall
// clock. A wrong time can only cause an additional checkpoint.
func (m *auditMeta) hasDueWork(now int64) bool {
	return m.IsBackfilling || m.RequestCount > 0 || m.UnhashedDay != 0 && m.UnhashedDay != getUnhashedDay(now)
}

// stepAudit does one bounded step of indexing or hashing.
func (s *checkpointStore) stepAudit() {
	if s.meta.Audit.IsBackfilling {
		s.ledger.stepBackfill()
		return
	}
	if s.meta.Audit.RequestCount == 0 {
		s.requestDailyCheckpoints()
	}
	// The daily request comes last. So it never runs while another request, which
	// may reach further, has left a tree in the middle of a page.
	for k, data := range s.scanRange(tableCheckpointRequest.getPrefix(), tableCheckpointRequest.getPrefix().getUpperBound(), true) {
		request := parse[checkpointRequest](data)
		if !s.stepRequest(k.parseSequenceID(), &request) {
			s.save(k, &request)
			return
		}
		s.remove(k)
		s.meta.Audit.RequestCount--
		if k.parseSequenceID() == allSequences {
			s.meta.Audit.CheckpointedPages = request.ThroughPage
		}
		return
	}
}

// stepRequest reports whether the request is done.
func (s *checkpointStore) stepRequest(seq SequenceID, request *checkpointRequest) bool {
	prefix, reason := tableUnhashed.getSequencePrefix(seq), audit.ReasonClose
	if seq == allSequences {
		prefix, reason = tableUnhashed.getPrefix(), audit.ReasonDaily
	}
	budget := stepBudget
	for budget > 0 {
		start := prefix
		if request.LastTree != nil {
			start = treeID(request.LastTree).getKey(tableUnhashed).getUpperBound()
		}
		tree, days := s.findUnhashedTree(start, prefix.getUpperBound())
		if tree == "" {
			return true
		}
		if s.hashTree(tree, days, request.ThroughPage, reason, &budget) {
			request.LastTree = []byte(tree)
		}
	}
	return false
}

// findUnhashedTree returns the first tree in a range of tableUnhashed and its marked days, or "".
func (s *checkpointStore) findUnhashedTree(from, to key) (tree treeID, days []rule.Day) {
	for k := range s.scanRange(from, to, false) {
		if tree != "" && parseTreeID(k) != tree {
			break
		}
		tree = parseTreeID(k)
		days = append(days, parseDay([]byte(k[len(k)-4:])))
	}
	return tree, days
}

// hashTree hashes a tree's records up to a page, and then makes a checkpoint. It
// returns false if the budget ran out first.
func (s *checkpointStore) hashTree(tree treeID, days []rule.Day, throughPage int64, reason audit.Reason, budget *int) bool {
	const treeCost = 20
	progress, _ := s.load[treeState](tree.getKey(tableTree))
	defer s.save(tree.getKey(tableTree), &progress)
	for k, data := range s.dates.scanPages(tree.getSequence(), days, progress.NextPage, false) {
		if parsePageID(k).number > throughPage {
			break
		}
		if !s.hashPage(tree, &progress, k, data, budget) {
			return false
		}
	}
	*budget -= treeCost + len(days)
	s.addCheckpoint(tree, &progress, reason)
	delete(s.marked, tree.getSequence())
	for _, day := range days {
		first := getDateKey(tree.getSequence(), day, pageID{number: progress.NextPage})
		if !s.hasKeyInRange(first, getDateKey(tree.getSequence(), day+1, pageID{})) {
			s.remove(tree.getKey(tableUnhashed).appendUint32(uint32(day)))
		}
	}
	return true
}

func (t *transaction) hasKeyInRange(from, to key) bool {
	for range t.scanRange(from, to, false) {
		return true
	}
	return false
}

// hashPage returns false if the budget ran out before the end of the page.
func (s *checkpointStore) hashPage(tree treeID, progress *treeState, k key, data []byte, budget *int) bool {
	page, period := parsePageID(k), tree.getPeriod()
	if page.number != progress.NextPage {
		progress.NextPage, progress.NextIndex = page.number, 0
	}
	for r := range iteratePageRecords(k, data) {
		if r.ID.index < progress.NextIndex {
			continue
		}
		if *budget <= 0 {
			return false
		}
		progress.NextIndex++
		if date, found := s.dates.getDocumentDate(r); !found || date.period != period {
			*budget--
			continue
		}
		if day := page.time / dayMillis; day != progress.LastDay {
			s.addCheckpoint(tree, progress, audit.ReasonDaily)
			progress.LastDay = day
		}
		hash, work := s.leaves.computeLeafHash(r, period)
		index := max(progress.Checkpointed.GetEnd(), progress.Recent.GetEnd())
		progress.Recent.Append(audit.Subtree{Index: index, Size: 1, Hash: hash})
		progress.LastPage = page.number
		*budget -= work
	}
	progress.NextPage, progress.NextIndex = page.number+1, 0
	return true
}

// addCheckpoint stores the head of a tree, unless it has no leaf since the last.
func (s *checkpointStore) addCheckpoint(tree treeID, progress *treeState, reason audit.Reason) {
	if len(progress.Recent) == 0 {
		return
	}
	progress.Checkpointed.Append(progress.Recent...)
	s.save(tree.getKey(tableCheckpoint).appendInt64(progress.LastPage), &storedCheckpoint{
		Added:     progress.Recent,
		Root:      must(progress.Checkpointed.ComputeRoot()),
		Time:      s.now,
		Reason:    reason,
		ForkCount: len(s.meta.Audit.Forks),
	})
	progress.Recent = nil
}

// recordFork notes that the state starts another history, unless nothing was lost.
func (s *checkpointStore) recordFork(seal *Seal) {
	if !s.meta.indexesLedgerPages() || seal.Complete {
		return
	}
	s.meta.Audit.Forks = append(slices.Clip(s.meta.Audit.Forks), fork{PageCount: s.meta.PageCount, AsOf: seal.AsOf})
}
