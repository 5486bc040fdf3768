package service

import (
	"context"
	"strings"
	"time"

	"example.com/numero/api"
	"example.com/numero/cluster"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
)

// Seals stops a cluster from issuing numbers, and lets it resume.
type Seals struct{ executor *executor }

func convertSeal(seal *fsm.Seal) api.Seal {
	return api.Seal{
		Reason: string(seal.Reason), AsOf: time.UnixMilli(seal.AsOf).UTC(), Member: seal.Member, Archive: seal.Archive, Successor: seal.Successor.History,
	}
}

// Seal seals the cluster for its final backup.
func (s *Seals) Seal(ctx context.Context, principal Principal) (api.Cluster, error) {
	return s.submitAndDescribe(ctx, principal, &fsm.SealForFinalBackup{})
}

// maxListedFloorSequences bounds api.Cluster.FloorSequences.
const maxListedFloorSequences = 1000

// LiftFloor stops new counters from skipping values after a restore. A sequence
// with scopes or per values keeps its floor unless request names it.
func (s *Seals) LiftFloor(ctx context.Context, principal Principal, request api.LiftFloorRequest) (api.Cluster, error) {
	var remaining []string
	status, err := changeCluster(ctx, s.executor, principal, func(e *execution) error {
		err := validateListLength("sequences", len(request.Sequences), maxListedFloorSequences)
		if err != nil {
			return err
		}
		operation := &fsm.LiftFloor{}
		for _, name := range request.Sequences {
			qualified, isValid := qualifySequenceName(principal, name)
			if !isValid {
				return newInvalidNameError("sequences", name)
			}
			operation.Sequences = append(operation.Sequences, qualified)
		}
		_, err = e.submit(api.Attribution{}, operation)
		if err != nil {
			return err
		}
		remaining, err = e.read(func(view *fsm.View) ([]string, error) { return view.ListSequencesUnderFloor(maxListedFloorSequences) })
		return markCommitted(err)
	})
	status.FloorSequences = remaining
	return status, err
}

func (s *Seals) submitAndDescribe(ctx context.Context, principal Principal, operation fsm.Operation) (api.Cluster, error) {
	return changeCluster(ctx, s.executor, principal, func(e *execution) error {
		_, err := e.submit(api.Attribution{}, operation)
		if err != nil {
			return err
		}
		return markCommitted(e.node.WaitUntilApplied(e.ctx, e.writtenIndex))
	})
}

// Unseal moves every counter forward by the skip, and returns when the cluster
// issues numbers again. A dry run returns only the plan.
func (s *Seals) Unseal(ctx context.Context, principal Principal, request api.UnsealRequest) (api.Unseal, error) {
	return s.executor.run(ctx, principal, PermissionOperate, func(e *execution) (api.Unseal, error) {
		operation, err := parseUnseal(principal, &request)
		if err != nil {
			return api.Unseal{}, err
		}
		archiveReport, err := e.inspectArchivesIfSealed(!request.DryRun && request.Skip != nil)
		if err != nil {
			return api.Unseal{}, err
		}
		planned, err := e.read(func(view *fsm.View) (unsealPlan, error) {
			return e.planUnseal(view, operation, &request, archiveReport)
		})
		plan := planned.Unseal
		switch {
		case err != nil || request.DryRun:
			return plan, err
		case request.Skip == nil && plan.SuggestedSkip == nil:
			return plan, NewInvalidError("skip", catalog.UnsealSkipRequiredBecause(planned.withheldReason))
		case request.Skip == nil:
			return plan, NewInvalidError("skip", catalog.UnsealSkipRequired(int64(*plan.SuggestedSkip)))
		case !request.OldClusterStopped && !plan.Fork:
			return plan, NewInvalidError("old_cluster_stopped", catalog.UnsealOldClusterRunning())
		case archiveReport.Advancing != "":
			return plan, NewError(errorcode.Conflict, "", catalog.UnsealPredecessorRunning(archiveReport.Advancing))
		}
		operation.MinEpoch = getMinEpoch(archiveReport)
		output, err := e.submitForOutput(api.Attribution{Source: "unseal"}, operation)
		if err != nil {
			return plan, err
		}
		_, err = e.waitForJob(output.Job)
		e.node.AnnounceSuccession(e.ctx, archiveReport)
		return plan, err
	})
}

// inspectArchivesIfSealed is cluster.Node.InspectArchives on an up-to-date state.
func (e *execution) inspectArchivesIfSealed(observe bool) (cluster.ArchiveReport, error) {
	if err := e.waitForReadIndex(); err != nil {
		return cluster.ArchiveReport{}, err
	}
	if _, isSealed := e.node.GetState().GetSeal(); !isSealed {
		return cluster.ArchiveReport{}, NewError(errorcode.Conflict, "", catalog.UnsealNotSealed())
	}
	return e.node.InspectArchives(e.ctx, observe), nil
}

func parseUnseal(principal Principal, request *api.UnsealRequest) (*fsm.Unseal, error) {
	operation := &fsm.Unseal{Skip: int64(getOrDefault(request.Skip, 0)), Sequences: map[string]int64{}}
	if operation.Skip < 0 {
		return nil, NewInvalidError("skip", catalog.FieldNegative(catalog.FieldLabel("skip")))
	}
	if len(request.Sequences) > api.MaxItems {
		return nil, NewError(errorcode.TooLarge, "sequences", catalog.UnsealTooManySkips(len(request.Sequences), api.MaxItems))
	}
	for name, skip := range request.Sequences {
		qualifiedName, isValid := qualifySequenceName(principal, name)
		if !isValid || skip < 0 {
			return nil, NewInvalidError("sequences", catalog.UnsealSequenceSkipInvalid(name))
		}
		operation.Sequences[qualifiedName] = max(int64(skip), operation.Sequences[qualifiedName])
	}
	return operation, nil
}

// qualifySequenceName turns "key" or "tenant/key" into "tenant/key".
func qualifySequenceName(principal Principal, name string) (qualifiedName string, isValid bool) {
	tenant, key, hasTenant := strings.Cut(name, "/")
	if !hasTenant {
		tenant, key = principal.tenant, name
	}
	return tenant + "/" + key, IsValidName(tenant) && IsValidName(key)
}
