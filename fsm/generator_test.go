package fsm

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"example.com/numero/rule"
)

func pickRandom[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// definitionParts is a definition split into parts, so that an edit can change just one.
type definitionParts [12]string

var partChoices = [len(definitionParts{})][]string{
	{"", "A", "A1", "B"},
	{"", "", "{$v}-", "{$v|x}/", "{$v}"},
	{"", "{yy}", "{yyMM}", "{yyMMdd}", "{yyMMdd}", "{isoyear}{isoweek}", "{fy:2}", "24"},
	{"", "-", "-"},
	{"{seq}", "{seq}", "{seq:2}", "{seq:3}", "{seq:3}", "{random:2}", "{random:3}"},
	{"", "", "", "1", "{check:luhn}"},
	{"", "", " reset=never", " reset=yearly", " reset=monthly", " reset=weekly", " reset=daily"},
	{"", "", "", " start=0", " start=12", " step=2", " step=3", " max=999"},
	{"", " per=v"},
	{"", " scoped"},
	{"", " zone=Pacific/Kiritimati", " zone=America/Anchorage future_days=3", " future_days=0"},
	{"", " namespace=n"},
}

// extendedPartChoices has further choices for each of the definitionParts.
var extendedPartChoices = [len(definitionParts{})][]string{
	0: {"C", "D", "E"},
	1: {"{range}-"},
	2: {"{yy}{MMM}", "{yy}{M}{d}", "{yy}/{M}/{d}", "{yy}{doy}", "{y}", "{year:buddhist}{month:roman}", "{year:minguo}{month:letter}", "{yyMMddHH}"},
	4: {"{seq:2:hex}", "{seq:1:base36}", "{seq:2:custom}", "{seq:AA1}", "{seq:A00}", "{random:2:crockford}"},
	5: {"{check:damm}", "{check:mod11_2}", "{check:mod37_36}", "{check:rf}0", "{check:belgian}"},
	6: {" reset=hourly", " reset=fiscal_yearly fiscal=3 fiscal_day=20", " ranges", " ranges", " ranges"},
	7: {" day_start=13:00"},
	8: {" values=v:x,X,x1,1"},
}

func (g *generator) pickPart(index int) string {
	if g.isExtended && extendedPartChoices[index] != nil && g.IntN(2) == 0 {
		return pickRandom(g.Rand, extendedPartChoices[index]...)
	}
	return pickRandom(g.Rand, partChoices[index]...)
}

// listImpliedOptions returns the options that the tokens of the parts need.
func (sh definitionParts) listImpliedOptions() (options string) {
	if sh[1] == "{range}-" {
		options += " ranges"
	}
	if sh[4] == "{seq:2:custom}" {
		options += " alphabet=1x0"
	}
	return options
}

// generateExtendedCommand returns "" for a roll that leaves the command to the other generators.
func (g *generator) generateExtendedCommand(machine *testMachine, seq *Sequence, mayEdit bool) string {
	name := seq.Current.Key
	scope, _, date := g.generateItemOptions(seq.Current, machine.now)
	switch roll := g.IntN(100); {
	case roll < 20 && seq.Current.Spec.Ranges:
		first := 1 + g.IntN(90)
		validity := pickRandom(g.Rand, "", "", " from=", " through=")
		if validity != "" {
			validity += date.Format(time.DateOnly)
		}
		return fmt.Sprint("range ", name, scope, " first=", first, " last=", first+g.IntN(20), pickRandom(g.Rand, " label=P", " label=Q"), validity)
	case roll < 24 && mayEdit && len(seq.Used) > 0 && roll >= 20:
		return g.generateDefine(name, nil) + " restart"
	case roll == 24 && mayEdit && scope == " scope=y":
		return "delete-scope " + name + " y"
	case 25 <= roll && roll < 35 && !strings.Contains(seq.Current.Spec.Format, "$"):
		return fmt.Sprint("reserve ", name, scope, " integer count=", pickRandom(g.Rand, 1, 1, 4))
	case roll >= 96 && mayEdit:
		legacy := pickRandom(g.Rand, "0", "B", "") + strings.Replace(g.generateNumber(machine, seq), "0", pickRandom(g.Rand, "", "00"), 1)
		return "import " + name + " " + legacy + " keep_unmatched=true"
	default:
		return ""
	}
}

// generator writes random commands in the language of the scenarios.
type generator struct {
	*rand.Rand
	partsByFormat  map[string]definitionParts // by key and format
	holders        map[number]string
	holds          []number
	referenceCount int
	// isExtended adds extendedPartChoices, restarts, ranges, integer reserves, legacy imports and scope deletion.
	isExtended bool
}

func (g *generator) recordHold(n number, holder string) {
	if g.holders == nil {
		g.holders = map[number]string{}
	}
	g.holders[n] = holder
	g.holds = append(g.holds, n)
}

func (g *generator) generateDefine(name string, seq *Sequence) string {
	var sh definitionParts
	for i := range sh {
		sh[i] = g.pickPart(i)
	}
	if seq != nil && g.IntN(10) > 0 {
		fresh, part := sh, pickRandom(g.Rand, 6, 6, 7, g.IntN(len(sh)), g.IntN(len(sh)), g.IntN(len(sh)))
		sh = g.partsByFormat[name+seq.Current.Spec.Format]
		sh[part] = fresh[part]
	}
	if !strings.Contains(sh[1], "$") || sh[6] == " ranges" {
		sh[8] = ""
	}
	if format := strings.Join(sh[:6], ""); seq == nil || format != seq.Current.Spec.Format || g.IntN(2) == 0 {
		g.partsByFormat[name+format] = sh
	}
	return "define " + name + " " + strings.Join(sh[:], "") + sh.listImpliedOptions()
}

// generateItemOptions returns a scope, a variable and a date that r is likely to accept.
func (g *generator) generateItemOptions(r *Revision, now time.Time) (scope, vars string, date time.Time) {
	if r.Scoped {
		scope = pickRandom(g.Rand, " scope=x", " scope=y")
	}
	if strings.Contains(r.Spec.Format, "$") {
		vars = " $v=" + pickRandom(g.Rand, "x", "X", "x1", "1")
	}
	return scope, vars, now.AddDate(0, 0, pickRandom(g.Rand, 0, 0, 0, 0, 1, -1, -7, -40, -400))
}

// generateNumber formats a value near the counter's last value.
func (g *generator) generateNumber(machine *testMachine, seq *Sequence) string {
	r := seq.Current
	scope, vars, date := g.generateItemOptions(r, machine.now)
	if r.Rule.PrintsRange() {
		vars = pickRandom(g.Rand, " $range=P", " $range=Q")
	}
	a := parseArgs(scope + vars)
	pos := Position{Scope: a.options["scope"], At: rule.Civil(date.Unix()), Vars: must(r.Rule.Bind(a.vars))}
	allocation := r.newAllocation(seq.ID, &pos, r.GetCounterID(&pos))
	last := readView(machine.Machine, func(v *View) int64 { return must(v.GetLastValue(seq, allocation.Counter)) })
	return r.FormatNumber(&allocation, max(last+int64(g.IntN(14))-6, 1)) + scope
}

func (n number) formatWithScope() string { return n.text + " scope=" + n.scope }

func (g *generator) generateCommand(machine *testMachine, allocatedNumbers []number, mayEdit bool) string {
	name := pickRandom(g.Rand, "a", "a", "b", "c")
	seq, roll := machine.findSequence(name), g.IntN(100)
	switch {
	case mayEdit && (seq == nil || seq.Current.Deleted || roll < 14):
		return g.generateDefine(name, seq)
	case seq == nil:
		return "reserve " + name
	}
	if g.isExtended {
		if command := g.generateExtendedCommand(machine, seq, mayEdit); command != "" {
			return command
		}
	}
	item := func() string {
		scope, vars, date := g.generateItemOptions(seq.Current, machine.now)
		return name + scope + vars + pickRandom(g.Rand, "", " date="+date.Format(time.DateOnly))
	}
	switch {
	case roll < 15 && mayEdit:
		return "delete " + name + " force"
	case roll < 22:
		return "claim " + name + " " + g.generateNumber(machine, seq)
	case roll < 25:
		return "advance " + name + " " + g.generateNumber(machine, seq)
	case roll < 27:
		return fmt.Sprint("advance ", item(), " last=", g.IntN(40))
	case roll < 35:
		return "import " + name + " " + g.generateNumber(machine, seq) + "; " + g.generateNumber(machine, seq) + "; " + g.generateNumber(machine, seq)
	case roll < 43:
		return "hold " + item() + pickRandom(g.Rand, " holder=ann", " holder=bob")
	case roll < 49 && len(g.holds) > 0:
		n := pickRandom(g.Rand, g.holds[max(len(g.holds)-3, 0):]...)
		return fmt.Sprint("reserve ", n.sequence, " holder=", g.holders[n], " confirm=", n.formatWithScope())
	case roll < 54 && len(allocatedNumbers) > 0:
		n := pickRandom(g.Rand, allocatedNumbers...)
		return "void " + n.sequence + " " + n.formatWithScope()
	case roll < 57:
		scope, _, _ := g.generateItemOptions(seq.Current, machine.now)
		through := machine.now.AddDate(0, 0, pickRandom(g.Rand, -1, -6, -30, -999)).Format(time.DateOnly)
		return "close " + name + " " + through + pickRandom(g.Rand, "", scope) + pickRandom(g.Rand, "", "", " reopen")
	case roll < 59:
		return "erase " + name + pickRandom(g.Rand, " scope=x", " $v=x", " by=ann", fmt.Sprint(" reference=r", g.IntN(g.referenceCount+1)))
	case roll < 63:
		g.referenceCount++
		return fmt.Sprint("reserve ", item(), " actor=ann reference=r", g.referenceCount)
	case roll < 70:
		return fmt.Sprint("reserve ", item(), " count=2; ", item(), "; ", item())
	}
	return fmt.Sprint("reserve ", item(), " count=", pickRandom(g.Rand, 1, 1, 1, 3, 7))
}
