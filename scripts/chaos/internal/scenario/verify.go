//go:build linux

package scenario

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"example.com/numero/api"
	"example.com/numero/internal/testcluster"
	"example.com/numero/scripts/chaos/internal/faultcluster"
	"example.com/numero/scripts/chaos/internal/history"
)

// readRecords sets r.records from the node n. An abandoned request may still
// commit meanwhile, so it repeats until the counters, gaps and revisions are the
// same before and after it reads the ledgers.
func (r *round) readRecords(ctx context.Context, n *faultcluster.Node) error {
	return testcluster.WaitUntil(ctx, func() error {
		before, err := readSummaries(ctx, n)
		if err != nil {
			return err
		}
		ledgers := map[string][]api.Record{}
		for key := range definitions {
			ledgers[key], err = n.List[api.Record](ctx, formatPath(key, "/ledger"))
			if err != nil {
				return err
			}
		}
		after, err := readSummaries(ctx, n)
		if err != nil {
			return err
		}
		if !reflect.DeepEqual(before, after) {
			return errors.New("counters, gaps or revisions change although no caller is running")
		}
		for key, records := range after {
			records.Ledger = ledgers[key]
			after[key] = records
		}
		r.records = after
		return nil
	})
}

// readSummaries reads the records of every sequence, except the ledger.
func readSummaries(ctx context.Context, n *faultcluster.Node) (map[string]history.SequenceRecords, error) {
	summaries := map[string]history.SequenceRecords{}
	for key := range definitions {
		counters, countersErr := n.List[api.Counter](ctx, formatPath(key, "/counters"))
		gaps, gapsErr := n.List[api.Gap](ctx, formatPath(key, "/gaps"))
		revisions, revisionsErr := n.List[api.Revision](ctx, formatPath(key, "/revisions"))
		if err := errors.Join(countersErr, gapsErr, revisionsErr); err != nil {
			return nil, err
		}
		for i, gap := range gaps { // the expiry of a hold changes only the cause of its gap
			gaps[i] = api.Gap{Scope: gap.Scope, Period: gap.Period, First: gap.First, Last: gap.Last}
		}
		summaries[key] = history.SequenceRecords{Counters: counters, Gaps: gaps, Revisions: revisions}
	}
	return summaries, nil
}

// checkUnsealed adds a finding if the cluster is sealed. It is called outside disasters.
func (r *round) checkUnsealed(ctx context.Context) error {
	status, err := r.cluster.ListMembers()[0].GetStatus(ctx)
	if status.Seal != nil {
		r.Findings.Add(history.NoFalseSeal, "the cluster has the seal %+v outside a disaster", *status.Seal)
		return errCheckFailed
	}
	return err
}

// compareStateHashes adds a finding if the members' state hashes at one log index differ.
func (r *round) compareStateHashes(ctx context.Context) error {
	return testcluster.WaitUntil(ctx, func() error {
		var result api.Verification
		if err := r.cluster.ListMembers()[0].Post(ctx, "/v1/cluster/verify", nil, &result); err != nil {
			return err
		}
		members := result.Members
		if len(members) != faultcluster.MemberCount || slices.ContainsFunc(members, func(m api.MemberHash) bool { return m.Hash == "" }) {
			return fmt.Errorf("not every member returned a hash: %+v", members)
		}
		if slices.ContainsFunc(members, func(m api.MemberHash) bool { return m.Hash != members[0].Hash }) {
			r.Findings.Add(history.OneStateHash, "at index %d: %+v", result.Index, members)
		}
		return nil
	})
}

func (r *round) getHistory() history.History {
	dayStart := r.midnight.UTC().Add(zoneOffset)
	return history.History{
		Operations: r.workload.operations, Records: r.records, SealedIntervals: r.sealedIntervals,
		Dates:           []string{dayStart.AddDate(0, 0, -1).Format(time.DateOnly), dayStart.Format(time.DateOnly)},
		DatesKnownUntil: time.Duration(r.datesKnownUntil.Load()),
	}
}

func (r *round) verifyHistory() {
	for _, violation := range r.getHistory().Verify(r.Dir) {
		if !slices.Contains(r.Findings, violation) {
			r.Findings = append(r.Findings, violation)
		}
	}
}
