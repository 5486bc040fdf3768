package service

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"example.com/numero/api"
	"example.com/numero/cluster"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
)

// maxSequenceWarnings bounds the warnings of a plan that name a sequence.
const maxSequenceWarnings = 50

// unsealPlan is the plan of an unseal, and why it may lack a suggested skip.
type unsealPlan struct {
	api.Unseal
	withheldReason catalog.Message
}

// planUnseal describes what operation would do. If the request has no skip, it describes the suggested one.
func (e *execution) planUnseal(view *fsm.View, operation *fsm.Unseal, request *api.UnsealRequest, archiveReport cluster.ArchiveReport) (unsealPlan, error) {
	seal, now := view.GetSeal(), e.node.Now()
	if seal == nil {
		return unsealPlan{}, NewError(errorcode.Conflict, "", catalog.UnsealNotSealed())
	}
	stats, err := view.GetUnsealStats(now)
	if err != nil {
		return unsealPlan{}, err
	}
	suggestion := suggestSkip(skipEvidence{
		seal: seal, archiveReport: archiveReport, busiestHour: stats.BusiestHour, age: now.Sub(time.UnixMilli(seal.AsOf)),
		sourceStayedSealed: request.SourceStayedSealed,
	})
	plan := api.Unseal{
		Seal: convertSeal(seal), Skip: api.Value(operation.Skip), SuggestedSkip: suggestion.skip, Estimate: suggestion.isEstimate,
		Fork: view.GetLineage("").IsPendingFork(), BusiestHour: stats.BusiestHour, Sequences: stats.Sequences, Counters: stats.Counters,
	}
	if request.Skip == nil {
		plan.Skip = getOrDefault(plan.SuggestedSkip, 0)
	}
	tokens, _, err := view.ListTokens("", math.MaxInt, func(token *fsm.Token) bool { return !token.IsExpired(now.UnixMilli()) })
	plan.Tokens = convertSlice(tokens, convertToken)
	warnings := slices.Concat(suggestion.warnings, listSealWarnings(seal, &plan, request.SourceStayedSealed),
		listSequenceWarnings(view, operation, stats.Bounded, int64(plan.Skip)))
	plan.Warnings = convertSlice(warnings, func(warning catalog.Message) string { return warning.Localize(e.principal.language) })
	return unsealPlan{Unseal: plan, withheldReason: suggestion.withheldReason}, err
}

func listSealWarnings(seal *fsm.Seal, plan *api.Unseal, sourceStayedSealed bool) (warnings []catalog.Message) {
	asOf := plan.Seal.AsOf.Format(time.RFC3339)
	switch {
	case seal.Reason == fsm.SealFinal:
		warnings = append(warnings, catalog.UnsealAfterFinalBackup())
	case seal.Reason == fsm.SealRollback:
		warnings = append(warnings, catalog.UnsealAbandonsLostEntries(cmp.Or(seal.Member, seal.Archive)))
	case seal.Reason == fsm.SealSuperseded:
		warnings = append(warnings, catalog.UnsealReplacesSuccessor(seal.Successor.History))
	case seal.Complete && sourceStayedSealed:
		warnings = append(warnings, catalog.UnsealFromFinalBackup())
	case seal.Complete:
		warnings = append(warnings, catalog.UnsealFinalUnconfirmed())
	case seal.Archive != "":
		warnings = append(warnings, catalog.UnsealSkipAssumption(asOf), catalog.UnsealLostSinceArchive(asOf))
	default:
		warnings = append(warnings, catalog.UnsealSkipAssumption(asOf), catalog.UnsealLostWrites())
	}
	if plan.Fork {
		warnings = append(warnings, catalog.UnsealFork())
	}
	if plan.Skip > 0 {
		warnings = append(warnings, catalog.UnsealFloorNotice())
	}
	if plan.SuggestedSkip != nil && plan.Skip < *plan.SuggestedSkip {
		warnings = append(warnings, catalog.UnsealSkipBelowSuggestion(int64(plan.Skip), int64(*plan.SuggestedSkip)))
	}
	return warnings
}

func listSequenceWarnings(view *fsm.View, operation *fsm.Unseal, bounded []fsm.RemainingValues, defaultSkip int64) []catalog.Message {
	var warnings []catalog.Message
	for _, name := range slices.Sorted(maps.Keys(operation.Sequences)) {
		tenant, key, _ := strings.Cut(name, "/")
		_, err := view.GetSequence(tenant, key)
		if err != nil {
			warnings = append(warnings, catalog.UnsealSequenceUnknown(name))
		}
	}
	for _, remaining := range bounded {
		name := remaining.Tenant + "/" + remaining.Key
		skip, hasOwnSkip := operation.Sequences[name]
		if !hasOwnSkip {
			skip = defaultSkip
		}
		if skip > 0 && skip >= remaining.Count {
			warnings = append(warnings, catalog.UnsealSkipExhausts(name, remaining.Count, skip))
		}
	}
	omittedCount := len(warnings) - maxSequenceWarnings
	if omittedCount > 0 {
		warnings = append(warnings[:maxSequenceWarnings], catalog.UnsealMoreWarnings(omittedCount))
	}
	return warnings
}
