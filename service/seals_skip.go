package service

import (
	"math"
	"slices"
	"strings"
	"time"

	"example.com/numero/api"
	"example.com/numero/cluster"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/lineage"
)

// minEstimatedSkip is the least that is suggested when numbers may have been lost.
const minEstimatedSkip = 1000

// skipEvidence is what is known of the numbers that were issued beyond a sealed state.
type skipEvidence struct {
	seal          *fsm.Seal
	archiveReport cluster.ArchiveReport
	// busiestHour is the most numbers that one sequence has issued in an hour.
	busiestHour int64
	// age is the time since the state's last write.
	age time.Duration
	// sourceStayedSealed is the operator's word about a final backup.
	sourceStayedSealed bool
}

type skipSuggestion struct {
	// skip is nil if no skip is known to be enough.
	skip *api.Value
	// withheldReason says why skip is nil.
	withheldReason catalog.Message
	// isEstimate is set if no archive backs the skip.
	isEstimate bool
	warnings   []catalog.Message
}

// suggestSkip adds an allowance for the numbers that no record has to the movement
// that the archives show in other branches of the same data.
func suggestSkip(evidence skipEvidence) (suggestion skipSuggestion) {
	seal, relatives := evidence.seal, evidence.archiveReport.Relatives
	if members := evidence.archiveReport.UnreadableMembers; len(members) > 0 {
		suggestion.warnings = append(suggestion.warnings, catalog.UnsealArchiveUnreadable(strings.Join(members, ", ")))
	}
	relatives.Unarchived = slices.Concat(relatives.Unarchived, seal.UnknownHistories)
	unknown := relatives.ListUnknownHistories()
	excess := max(seal.ExcessMovement, relatives.GetExcessMovement())
	allowance := estimateUnrecordedCount(evidence.busiestHour, evidence.age)
	isNothingLost := seal.Reason == fsm.SealFinal || seal.Complete && evidence.sourceStayedSealed

	switch {
	case seal.Reason == fsm.SealRollback && seal.Archive == "":
		// An archive with this history's id has the rolled-back branch, not the lost one.
		suggestion.withheldReason = catalog.UnsealNoSuggestionAfterRollback()
	case len(unknown) > 0:
		suggestion.withheldReason = catalog.UnsealNoSuggestion(strings.Join(unknown, ", "), allowance)
	case excess >= lineage.MaxMove:
		suggestion.withheldReason = catalog.UnsealMovementTooLarge(lineage.MaxMove)
	case excess > 0:
		// The other branch may have been busier than this state shows, so its movement counts twice.
		suggestion.skip = new(api.Value(allowance + (2*excess+allowance-1)/allowance*allowance))
		suggestion.warnings = append(suggestion.warnings, catalog.UnsealIncludesOtherBranches(excess))
	case isNothingLost:
		suggestion.skip = new(api.Value(0))
	default:
		suggestion.skip = new(api.Value(allowance))
		suggestion.isEstimate = seal.Archive == "" && len(relatives.Archived) == 0
		if suggestion.isEstimate {
			suggestion.warnings = append(suggestion.warnings, catalog.UnsealSkipIsEstimate())
		}
	}
	if suggestion.skip == nil {
		suggestion.warnings = append(suggestion.warnings, suggestion.withheldReason)
	}
	return suggestion
}

// estimateUnrecordedCount assumes ten times the busiest hour in every hour since
// the last write, and rounds up to a power of ten.
func estimateUnrecordedCount(busiestHour int64, age time.Duration) int64 {
	estimate := 10 * float64(busiestHour) * math.Max(math.Ceil(age.Hours()), 1)
	count := int64(minEstimatedSkip)
	for float64(count) < estimate && count <= math.MaxInt64/100 {
		count *= 10
	}
	return count
}

// getMinEpoch returns an epoch above that of every archived relative, whatever their clocks read.
func getMinEpoch(archiveReport cluster.ArchiveReport) (epoch int64) {
	for _, relative := range archiveReport.Relatives.Archived {
		epoch = max(epoch, relative.Manifest.Lineage.Epoch+1)
	}
	return epoch
}
