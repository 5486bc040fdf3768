package service

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"example.com/numero/api"
	"example.com/numero/cluster"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/rule"
)

const (
	defaultMaxLength    = 128
	defaultFutureDays   = 1
	maxDescriptionBytes = 4096
	// maxDays bounds future_days, past_days and retention at a century.
	maxDays          = 36_600
	retentionForever = "forever"
)

func newDefinitionError(field string, message catalog.Message) error {
	return NewError(errorcode.InvalidDefinition, field, message)
}

// parseChoice reads a field that has two values, and reports whether text is alternative.
func parseChoice(field, text, defaultValue, alternative string) (bool, error) {
	if text != "" && !strings.EqualFold(text, defaultValue) && !strings.EqualFold(text, alternative) {
		return false, newDefinitionError(field, catalog.FieldNotEither(catalog.FieldLabel(field), text, defaultValue, alternative))
	}
	return strings.EqualFold(text, alternative), nil
}

// parseDefinition validates a definition and fills in its defaults.
func parseDefinition(request *api.Definition) (fsm.Definition, error) {
	definition := fsm.Definition{
		Name: request.Name, Description: request.Description, Category: request.Category, Timezone: cmp.Or(request.Timezone, "UTC"),
		Scoped: request.Scoped, Namespace: request.Namespace, FutureDays: getOrDefault(request.FutureDays, defaultFutureDays),
		Disabled: !getOrDefault(request.Enabled, true), NoLedger: !getOrDefault(request.Ledger, true),
		ExactScopes: request.ExactScopes, Chronological: request.Chronological, PastDays: request.PastDays,
	}
	err := validateDefinitionTexts(&definition)
	if err != nil {
		return definition, err
	}
	_, err = cluster.LoadZone(definition.Timezone)
	if err != nil {
		return definition, newDefinitionError("timezone", catalog.TimezoneUnknown(definition.Timezone))
	}
	if definition.FutureDays < 0 || definition.FutureDays > maxDays {
		return definition, newDefinitionError("future_days", catalog.FieldOutsideRange(catalog.FieldLabel("future_days"), 0, maxDays))
	}
	if pastDays := getOrDefault(definition.PastDays, 0); pastDays < 0 || pastDays > maxDays {
		return definition, newDefinitionError("past_days", catalog.FieldOutsideRange(catalog.FieldLabel("past_days"), 0, maxDays))
	}
	definition.RefuseNewScopes, err = parseChoice("new_scopes", request.NewScopes, "allow", "refuse")
	if err != nil {
		return definition, err
	}
	if definition.RefuseNewScopes && !definition.Scoped {
		return definition, newDefinitionError("new_scopes", catalog.NewScopesNeedsScoped())
	}
	definition.RetentionDays, err = parseRetention(request.Retention)
	if err != nil {
		return definition, err
	}
	definition.Spec, err = parseSpec(request)
	return definition, err
}

func validateDefinitionTexts(definition *fsm.Definition) error {
	err := findFirstError(
		validateShortText("name", definition.Name),
		validateShortText("category", definition.Category),
		validateText("description", definition.Description, maxDescriptionBytes),
	)
	if err == nil && definition.Namespace != "" && !IsValidName(definition.Namespace) {
		err = newInvalidNameError("namespace", definition.Namespace)
	}
	if err == nil {
		return nil
	}
	invalid := ConvertError(err)
	return newDefinitionError(invalid.Field, invalid.Message)
}

// parseRetention returns 0 days for a ledger that is kept forever.
func parseRetention(text string) (days int, err error) {
	if text == "" || strings.EqualFold(text, retentionForever) {
		return 0, nil
	}
	const day = api.Duration(24 * time.Hour)
	duration, err := api.ParseDuration(text)
	if err != nil || duration%day != 0 {
		return 0, newDefinitionError("retention", catalog.RetentionInvalid(text, maxDays))
	}
	return int(duration / day), nil
}

func parseSpec(request *api.Definition) (spec rule.Spec, err error) {
	spec = rule.Spec{
		Format: request.Format, FiscalStartMonth: getOrDefault(request.FiscalStartMonth, 1), Max: (*int64)(request.Max),
		Start: int64(getOrDefault(request.Start, 1)), Step: int64(getOrDefault(request.Step, 1)),
		AllowRepeats: request.AllowRepeats, Per: request.Per, MaxLength: getOrDefault(request.MaxLength, defaultMaxLength),
		Vars: make(map[string]rule.VarSpec, len(request.Vars)), Alphabet: request.Alphabet, Ranges: request.Ranges, FiscalStartDay: getOrDefault(request.FiscalStartDay, 1),
	}
	if spec.FiscalStartDay == 0 { // which rule.Spec would take for the default
		return spec, newDefinitionError("fiscal_start_day", catalog.FieldOutsideRange(catalog.SpecFieldFiscalStartDay(), 1, 31))
	}
	spec.DayStartMinute, err = rule.ParseDayStart(request.DayStart)
	if err != nil {
		return spec, err
	}
	for name, varRule := range request.Vars {
		spec.Vars[name] = rule.VarSpec(varRule)
	}
	spec.Reset, err = rule.ParseReset(request.Reset)
	if err != nil {
		return spec, err
	}
	spec.Overflow, err = rule.ParseOverflow(request.Overflow)
	if err != nil {
		return spec, err
	}
	spec.SundayWeeks, err = parseChoice("week_start", request.WeekStart, "monday", "sunday")
	if err != nil {
		return spec, err
	}
	return spec.Normalized()
}

// convertDefinition is the inverse of parseDefinition, with the defaults filled in.
func convertDefinition(revision *fsm.Revision) api.Definition {
	spec := &revision.Spec
	definition := api.Definition{
		Format: spec.Format, Name: revision.Name, Description: revision.Description, Category: revision.Category,
		Reset: spec.Reset.String(), Timezone: revision.Timezone, WeekStart: "monday", FiscalStartMonth: &spec.FiscalStartMonth,
		Max: (*api.Value)(spec.Max), Overflow: spec.Overflow.String(), AllowRepeats: spec.AllowRepeats,
		Scoped: revision.Scoped, NewScopes: "allow", Per: spec.Per, Namespace: revision.Namespace, MaxLength: &spec.MaxLength,
		FutureDays: &revision.FutureDays, Enabled: new(!revision.Disabled), Ledger: new(!revision.NoLedger), Retention: retentionForever,
		ExactScopes: revision.ExactScopes, Chronological: revision.Chronological, PastDays: revision.PastDays,
		Vars: make(map[string]api.VarRule, len(spec.Vars)), Alphabet: spec.Alphabet, Ranges: spec.Ranges,
		FiscalStartDay: new(max(spec.FiscalStartDay, 1)), DayStart: rule.FormatDayStart(spec.DayStartMinute),
	}
	for name, varSpec := range spec.Vars {
		definition.Vars[name] = api.VarRule(varSpec)
	}
	if !revision.Rule.IsPermuted() {
		definition.Start, definition.Step = convertValue(spec.Start), convertValue(spec.Step)
	}
	if spec.SundayWeeks {
		definition.WeekStart = "sunday"
	}
	if revision.RefuseNewScopes {
		definition.NewScopes = "refuse"
	}
	if revision.RetentionDays > 0 {
		definition.Retention = strconv.Itoa(revision.RetentionDays) + "d"
	}
	return definition
}

// computeMaxUsed returns the share of the values from start to max that a counter
// at last has used, or nil if the range has no end.
func computeMaxUsed(revision *fsm.Revision, last int64) *float64 {
	end, bounded := getRangeEnd(revision)
	if !bounded {
		return nil
	}
	start := revision.Spec.Start
	if last < start {
		return new(0.0)
	}
	return new(min((float64(last-start)+1)/(float64(end-start)+1), 1))
}

func getRangeEnd(revision *fsm.Revision) (end int64, bounded bool) {
	if revision.Spec.Ranges {
		return 0, false // each granted range has its own end
	}
	if revision.Spec.Max != nil {
		return *revision.Spec.Max, true
	}
	return revision.Rule.GetLimit()
}
