package main

import (
	"cmp"
	"maps"
	"reflect"
	"strings"

	"example.com/numero/httpapi/wire"
)

// definitionFlags are the fields of a definition. One that is not given is nil.
type definitionFlags struct {
	Format *string `group:"Definition" placeholder:"FORMAT" help:"Such as ORD-{yyyyMMdd}-{seq:6}."`
	// NUMERO_NAME is a node's name, and is set wherever one runs.
	Name             *string           `group:"Definition" placeholder:"TEXT" env:"NUMERO_SEQUENCE_NAME" help:"For people."`
	Description      *string           `group:"Definition" placeholder:"TEXT" help:"For people."`
	Category         *string           `group:"Definition" placeholder:"TEXT" help:"For people."`
	Reset            *string           `group:"Definition" placeholder:"auto" help:"Or never, hourly, daily, weekly, monthly, quarterly, yearly, fiscal_yearly."`
	Timezone         *string           `group:"Definition" placeholder:"UTC" help:"An IANA name. It decides the period and the printed date."`
	WeekStart        *string           `group:"Definition" placeholder:"monday" help:"Or sunday."`
	FiscalStartMonth *int              `group:"Definition" placeholder:"1" help:"The month in which the fiscal year starts."`
	FiscalStartDay   *int              `group:"Definition" placeholder:"1" help:"The day of that month on which it starts."`
	DayStart         *string           `group:"Definition" placeholder:"00:00" help:"The local time at which the date changes."`
	Alphabet         *string           `group:"Definition" placeholder:"CHARACTERS" help:"For {seq:N:custom} or {random:N:custom}. The first is zero."`
	Start            *wire.Value       `group:"Definition" placeholder:"1" help:"The first value."`
	Step             *wire.Value       `group:"Definition" placeholder:"1" help:"From one value to the next."`
	Max              *wire.Value       `group:"Definition" placeholder:"N" help:"The last value."`
	Overflow         *string           `group:"Definition" placeholder:"error" help:"Past max: error, extend or wrap."`
	AllowRepeats     *bool             `group:"Definition" help:"Let numbers repeat, as queue tickets do. Fixed at creation."`
	Scoped           *bool             `group:"Definition" help:"Give each scope its own counters."`
	NewScopes        *string           `group:"Definition" placeholder:"allow" help:"Or refuse, unless registered or imported."`
	ExactScopes      *bool             `group:"Definition" help:"Allow scopes that differ only in case, as case-sensitive ids do."`
	Per              []string          `group:"Definition" placeholder:"NAME" help:"The variables that split the counter."`
	VarLength        map[string]int    `group:"Definition" placeholder:"NAME=N" help:"A variable's exact length."`
	VarMaxLength     map[string]int    `group:"Definition" placeholder:"NAME=N" help:"A variable's greatest length."`
	VarCharset       map[string]string `group:"Definition" placeholder:"NAME=digits" help:"What a variable may hold."`
	VarValues        map[string]string `group:"Definition" placeholder:"NAME=A,B" help:"A variable's allowed values. NAME= allows any."`
	Ranges           *bool             `group:"Definition" help:"Issue only from the ranges that range add grants."`
	Namespace        *string           `group:"Definition" placeholder:"NAME" help:"Sequences in one namespace never print the same text."`
	MaxLength        *int              `group:"Definition" placeholder:"128" help:"Of a number, in characters."`
	FutureDays       *int              `group:"Definition" placeholder:"1" help:"How far ahead a caller's date may lie."`
	PastDays         *int              `group:"Definition" placeholder:"N" help:"How far back a caller's date may lie; by default any date."`
	Chronological    *bool             `group:"Definition" help:"Refuse a date before the latest that the same counter has issued."`
	Enabled          *bool             `group:"Definition" negatable:"" help:"Whether it issues."`
	Ledger           *bool             `group:"Definition" negatable:"" help:"Whether issued numbers are recorded."`
	Retention        *string           `group:"Definition" placeholder:"forever" help:"How long they are recorded, such as 90d."`
}

func (f definitionFlags) hasEdits() bool { return !reflect.ValueOf(f).IsZero() }

// applyEdits gives the definition with the flags that were given.
func (f definitionFlags) applyEdits(d wire.Definition) wire.Definition {
	override(&d.Format, f.Format)
	override(&d.Name, f.Name)
	override(&d.Description, f.Description)
	override(&d.Category, f.Category)
	override(&d.Reset, f.Reset)
	override(&d.Timezone, f.Timezone)
	override(&d.WeekStart, f.WeekStart)
	override(&d.DayStart, f.DayStart)
	override(&d.Alphabet, f.Alphabet)
	override(&d.Overflow, f.Overflow)
	override(&d.AllowRepeats, f.AllowRepeats)
	override(&d.Ranges, f.Ranges)
	override(&d.Scoped, f.Scoped)
	override(&d.NewScopes, f.NewScopes)
	override(&d.ExactScopes, f.ExactScopes)
	override(&d.Chronological, f.Chronological)
	override(&d.Namespace, f.Namespace)
	override(&d.Retention, f.Retention)
	d.Start, d.Step, d.Max = cmp.Or(f.Start, d.Start), cmp.Or(f.Step, d.Step), cmp.Or(f.Max, d.Max)
	d.FiscalStartMonth, d.FutureDays = cmp.Or(f.FiscalStartMonth, d.FiscalStartMonth), cmp.Or(f.FutureDays, d.FutureDays)
	d.MaxLength, d.Enabled, d.Ledger = cmp.Or(f.MaxLength, d.MaxLength), cmp.Or(f.Enabled, d.Enabled), cmp.Or(f.Ledger, d.Ledger)
	d.PastDays = cmp.Or(f.PastDays, d.PastDays)
	d.FiscalStartDay = cmp.Or(f.FiscalStartDay, d.FiscalStartDay)
	if f.Per != nil {
		d.Per = f.Per
	}
	rules := map[string]wire.VarRule{}
	maps.Copy(rules, d.Vars)
	editRules(rules, f.VarLength, func(r *wire.VarRule) *int { return &r.Length })
	editRules(rules, f.VarMaxLength, func(r *wire.VarRule) *int { return &r.MaxLength })
	editRules(rules, f.VarCharset, func(r *wire.VarRule) *string { return &r.Charset })
	valueLists := map[string][]string{}
	for name, list := range f.VarValues {
		valueLists[name] = strings.FieldsFunc(list, func(c rune) bool { return c == ',' })
	}
	editRules(rules, valueLists, func(r *wire.VarRule) *[]string { return &r.Values })
	d.Vars = rules
	return d
}

func override[Field any](field, given *Field) {
	if given != nil {
		*field = *given
	}
}

func editRules[Field any](rules map[string]wire.VarRule, given map[string]Field, field func(*wire.VarRule) *Field) {
	for name, value := range given {
		rule := rules[name]
		*field(&rule) = value
		rules[name] = rule
	}
}
