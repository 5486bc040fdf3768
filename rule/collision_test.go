package rule

import (
	"errors"
	"strings"
	"testing"
)

var (
	letters     = VarSpec{Charset: "letters"}
	threeDigits = VarSpec{Length: 3, Charset: "digits"}
)

const (
	customerFormat = "{$customer}-{yyyyMMdd}-{seq:3}"
	billFormat     = "{$type}{yyyyMMdd}{seq:5}"
)

// assertExample checks that a collision has an example text that both rules parse.
func assertExample(t *testing.T, err error, a, b *Rule) {
	t.Helper()
	c, ok := errors.AsType[*Collision](err)
	if !ok || c.Text == "" || c.Requests[0].String() == c.Requests[1].String() && a.spec.Format != b.spec.Format || !strings.Contains(c.Error(), c.Text) {
		t.Errorf("%s and %s: actual %v, expected an example", a.spec.Format, b.spec.Format, err)
		return
	}
	for _, r := range []*Rule{a, b} {
		if _, err := r.Read(c.Text); err != nil {
			t.Error(err)
		}
	}
}

func TestSafeFormats(t *testing.T) {
	long := VarSpec{MaxLength: 100}
	for _, spec := range []Spec{
		newSpec("{seq}{yyyy}"),
		newSpec("{yy}{MM}{seq}{check:gs1}"),
		newSpec("{MMdd}-{seq}"),
		newSpec("{yyyyMMdd}{seq}", withReset(Weekly), withSundayWeeks),
		newSpec("{yyyyMM}{seq}", withReset(FiscalYearly), withFiscalMonth(4)),
		newSpec("{fy}Q{quarter}{seq}", withFiscalMonth(4), withReset(Quarterly)),
		newSpec("A{seq:3}", withReset(Daily), withRepeats),
		newSpec(customerFormat),
		newSpec(customerFormat, withPer("customer")),
		newSpec(billFormat, withPer("type"), withMax(99999)),
		newSpec(billFormat, withPer("type"), withVariable("type", letters)),
		newSpec("{$sku}-{seq:3}", withPer("sku")),
		newSpec("{seq}-{$sku}", withPer("sku")),
		newSpec("{$region}{$dept}-{seq}"),
		newSpec("{$region}-{$dept}-{seq}", withPer("region", "dept")),
		newSpec("{$region}-{$dept}-{seq}", withPer("region")),
		newSpec("{$region} / {$dept|} / {$desk}‑{$x}.{seq}", withPer("region", "dept", "desk", "x")),
		newSpec("{$a}-{yyyy}-{$b}-{seq:4}-{$c}"),
		newSpec("{$a}-{$b}-{$c}-{yyyyMMdd}-{seq}", withPer("a", "b", "c"), withVariable("a", long), withVariable("b", long), withVariable("c", long)),
		newSpec("{$store}{seq:3}", withPer("store"), withMax(999)),
		newSpec("{$store}{seq:3}", withPer("store"), withVariable("store", threeDigits)),
		newSpec("{$store}{$till}{seq}", withPer("store", "till"), withVariable("store", threeDigits), withVariable("till", letters)),
		newSpec("{$store}{seq:3}", withMaxLength(4)),
		newSpec("{$store}{random:6}", withPer("store")),
		newSpec("{$a}{uuid}{check:mod97}", withPer("a")),
		newSpec(manyVariables(12, "}-")+"{yyyyMMdd}-{seq}", withPer("a", "f", "l")),
		newSpec("{$a}"+strings.Repeat("Lorem ipsum, dolor sit amet. ", 8)+"{yyyyMMdd}{seq}", withMaxLength(1024), withPer("a"), withVariable("a", letters)),
	} {
		if err := mustCompile(t, spec).CheckSelf(); err != nil {
			t.Errorf("%s: %v", spec.Format, err)
		}
	}
}

func TestUnsafeFormats(t *testing.T) {
	for _, c := range []struct {
		spec     Spec
		expected string
	}{
		{newSpec("{seq:4}", withReset(Daily)), `"0001": (1) the value 1 on 2024-01-01; (2) the value 1 on 2024-01-02`},
		{newSpec("{yyyyMM}-{seq}", withReset(Daily)), "print {yyyyMMdd}"},
		{newSpec("{MMdd}-{seq}", withReset(Daily)), "on 2025-01-01"},
		{newSpec("{yyyymm}-{seq}", withReset(Monthly)), "for the month use MM"},
		{newSpec("{yyyy}W{isoweek}-{seq}", withReset(Weekly)), "print {isoyear} and {isoweek}"},
		{newSpec("{isoyear}W{isoweek}-{seq}", withSundayWeeks), "ISO weeks start on Monday"},
		{newSpec("{isoyear}W{isoweek}-{seq}", withReset(Yearly)), "reset: "},
		{newSpec("{isoyear}{MM}-{seq}", withReset(Monthly)), "reset: "},
		{newSpec("{yyyy}-{seq}", withReset(FiscalYearly), withFiscalMonth(4)), "print {fy}"},
		{newSpec("{fy}{quarter}-{seq}", withReset(Quarterly), withFiscalMonth(2)), "reset: "},
		{newSpec("{fy}W{isoweek}-{seq}", withReset(Weekly), withFiscalMonth(4)), "reset: "},
		{newSpec("{yy}/{fy}-{seq}", withReset(Quarterly), withFiscalMonth(4)), "reset: "},
		{newSpec("{random:6}", withReset(Monthly)), "reset: "},
		{newSpec("{$store}{seq:3}"), "set a max"},
		{newSpec("{$store}{seq:3}", withPer("store"), withMax(1001)), "format: "},
		{newSpec("{$store}{seq:3}", withMax(999), withOverflow(OverflowExtend)), "format: "},
		{newSpec("{$store|}{seq:3}", withVariable("store", threeDigits)), "format: "},
		{newSpec("{$store}{seq:3}{check:mod97}"), "format: "},
		{newSpec("{$a}{$b}-{seq}", withPer("a", "b")), "separator"},
		{newSpec("{$a}{$b}-{seq}", withPer("a")), "separator"},
		{newSpec("{$a}{yyyy}{$b}-{seq}"), "separator"},
		{newSpec("{$a}{uuid}{$b}"), "separator"},
		{newSpec(billFormat, withPer("type")), "set a max"},
	} {
		r := mustCompile(t, c.spec)
		err := r.CheckSelf()
		assertExample(t, err, r, r)
		assertError[*Collision](t, err, c.expected)
	}
}

func TestSafeEdits(t *testing.T) {
	order, sku, customer := newSpec("ORD-{yyyyMMdd}-{seq:4}"), withPer("sku"), withPer("customer")
	bill := newSpec(billFormat, withPer("type"), withMax(99999))
	fiscalInvoice := newSpec("{fy:2}-{fyend:2}/{seq:4}", withFiscalMonth(4))
	for _, group := range [][]Spec{
		// Within a group, every definition may follow every other.
		{
			order, newSpec("ORD-{yyyyMMdd}-{seq:6}"), newSpec("ORD-{yyyyMMdd}-{seq}", withStart(5000), withStep(10)), newSpec("SO-{yyyyMMdd}-{seq:4}"),
			newSpec("ORD-{yyyyMMdd}-{seq:4}", withMax(9999)), newSpec("ORD-{yyyyMMdd}-{seq:4}", withReset(Weekly)),
			newSpec("ORD-{yyyyMMdd}-{seq:4}", withReset(Yearly)), newSpec("ORD-{yyyyMMdd}-{seq:4}", withReset(Never)),
			newSpec("ORD-{yyyyMM}-{seq:4}"), newSpec("ORD-{yyyy}-{seq:4}"), newSpec("ORD-{yy}-{seq:4}"), newSpec("ORD-{seq:4}"),
			newSpec("ORD-{yyyy-MM-dd}-{seq:4}"), newSpec("ORD-{ddMMyyyy}-{seq:4}"), newSpec("ORD-{yyyyMMddHH}-{seq:4}"),
			newSpec("ORD-{yyyyMMdd}-{seq:4}-EU"), newSpec("ORD-{yyyyMMdd}-{seq:4}-{check:luhn}"), newSpec("ORD-20{yyMMdd}-{seq:4}"),
			newSpec("ORD-{yyyyMMdd}-00{seq:4}"), newSpec("ORD-{fy}-{seq:4}"), newSpec("ORD-{isoyear}-W{isoweek}-{seq:4}"),
		},
		{newSpec("{seq:4}"), newSpec("{seq:10}"), newSpec("{seq}", withStart(0)), newSpec("A{seq}"), newSpec("{seq}A"), newSpec("{yyyy}/{seq}")},
		{newSpec("INV{yyyyMM}{seq:4}", withMax(9999)), newSpec("INV{yyyyMM}{seq:5}"), newSpec("INV{yyyyMM}{seq:4}", withReset(Quarterly))},
		{newSpec("№{yy}‑{seq:4}", withReset(Never)), newSpec("№{yy}‑{seq:5}"), newSpec("№{yyyy}‑{seq:4}"), newSpec("№{yy}‑{MM}‑{seq:4}")},
		{
			newSpec(customerFormat), newSpec("{$customer}-{yyyyMMdd}-{seq:5}"), newSpec("C-" + customerFormat), newSpec(customerFormat, withReset(Monthly)),
			newSpec("{$client}-{yyyyMMdd}-{seq:3}"), newSpec("{$customer}-{yyyyMM}-{seq:3}"), newSpec(customerFormat + "/A"),
		},
		{
			newSpec(customerFormat, customer), newSpec("{$customer}-{yyyyMMdd}-{seq:5}", customer), newSpec(customerFormat, customer, withReset(Never)),
			newSpec(customerFormat, customer, withVariable("customer", letters)), newSpec("{$customer|GEN}-{yyyyMMdd}-{seq:3}", customer),
			newSpec("{$customer}-{yyyy}-{seq:3}", customer), newSpec("{$customer}/{yyyyMMdd}/{seq:3}", customer), newSpec(customerFormat+"-X", customer),
		},
		{newSpec("{$sku}-{seq:3}", sku), newSpec("{$sku}-{seq:4}", sku, withStep(5)), newSpec("{$sku}/{seq:3}", sku), newSpec("{$sku}-{seq:3}R", sku)},
		{
			bill, newSpec(billFormat, withPer("type"), withMax(50000), withStart(100)), newSpec(billFormat, withPer("type"), withMax(99999), withReset(Monthly)),
			newSpec("{$type}{yyyyMMdd}-{seq:6}", withPer("type"), withMax(999999)), newSpec(billFormat, withPer("type"), withMax(99999), withVariable("type", letters)),
		},
		{
			newSpec(billFormat, withPer("type"), withMax(99999), withVariable("type", letters)),
			newSpec("{$type}{yyyyMMdd}{seq:6}", withPer("type"), withVariable("type", letters)),
		},
		{
			fiscalInvoice, newSpec("{fy:2}-{fyend:2}/{seq:6}", withFiscalMonth(4)), newSpec("{fy}-{fyend:2}/{seq:4}", withFiscalMonth(4)),
			newSpec("INV/{fy:2}-{fyend:2}/{seq:4}", withFiscalMonth(4)), newSpec("{fy:2}-{fyend:2}/{seq:4}", withFiscalMonth(4), withReset(Never)),
			newSpec("{fy:2}-{fyend:2}/{MM}/{seq:4}", withFiscalMonth(4)),
		},
		{newSpec("{isoyear}-W{isoweek}-{seq:3}"), newSpec("{isoyear}-W{isoweek}-{seq:4}", withReset(Never)), newSpec("{yyyy}-{MM}-{seq:3}")},
		{newSpec("A{seq:2}", withReset(Daily), withRepeats), newSpec("A{seq:3}", withReset(Weekly), withRepeats)},
	} {
		for _, before := range group {
			for _, after := range group {
				assertSafeEdit(t, before, after)
			}
		}
	}
	assertSafeEdit(t, newSpec("T{random:6}"), newSpec("T{random:8}"))
	assertSafeEdit(t, newSpec("T{random:6}"), newSpec("T-{yyyy}-{random:6}", withReset(Never)))
	assertSafeEdit(t, newSpec("{$a}{yyyy}{uuid}"), newSpec("X{$a}{yyyy}{uuid}"))
	assertSafeEdit(t, newSpec("T{seq:6}"), newSpec("T{random:6:alpha}"))
	assertSafeEdit(t, newSpec("INV-{yyyy}-{seq}"), newSpec("INV-2024-{seq}"))
	assertSafeEdit(t, newSpec(customerFormat), newSpec("{$customer}-{seq:3}"))
}

func assertSafeEdit(t *testing.T, before, after Spec) {
	t.Helper()
	r := mustCompile(t, after)
	if err := errors.Join(r.CheckSelf(), r.CheckEdit(mustCompile(t, before))); err != nil {
		t.Errorf("%s to %s: %v", before.Format, after.Format, err)
	}
}

func TestUnsafeEdits(t *testing.T) {
	for _, pair := range [][2]Spec{
		{newSpec("A{seq}"), newSpec("A1{seq}")},
		{newSpec("A{seq}"), newSpec("A{seq}0")},
		{newSpec("A{seq:4}"), newSpec("A{seq:4}{check:luhn}")},
		{newSpec("A{seq:4}{check:luhn}"), newSpec("A{seq:4}{check:mod97}")},
		{newSpec("INV{seq:4}"), newSpec("INV{yyyy}{seq:4}")},
		{newSpec("INV{yyyyMM}{seq:4}"), newSpec("INV{yyyyMMdd}{seq:4}")},
		{newSpec("{yyyyMMdd}-{seq}"), newSpec("{yyyyddMM}-{seq}")},
		{newSpec("{yyyyMM}-{seq}"), newSpec("{yyMMdd}-{seq}")},
		{newSpec("{yyyyMM}-{seq}"), newSpec("{isoyear}{isoweek}-{seq}")},
		{newSpec("{yyyy}-{seq}"), newSpec("{yyMM}-{seq}")},
		{newSpec("{yyyy}-{seq}", withFiscalMonth(4)), newSpec("{fy}-{seq}", withFiscalMonth(4))},
		{newSpec("{fy}-{seq}", withFiscalMonth(4)), newSpec("{fyend}-{seq}", withFiscalMonth(4))},
		{newSpec("{fy:2}-{fyend:2}/{seq}", withFiscalMonth(4)), newSpec("{yy}-{MM}/{seq}", withFiscalMonth(4))},
		{newSpec("INV-2024-{seq}"), newSpec("INV-{yyyy}-{seq}")},
		{newSpec("{$sku}-{seq}", withPer("sku")), newSpec("X{$sku}-{seq}", withPer("sku"))},
		{newSpec("{$sku}-{seq}", withPer("sku")), newSpec("{$sku}-{yyyy}-{seq}", withPer("sku"))},
		{newSpec("{$a}-{$b}-{seq}", withPer("a", "b")), newSpec("{$b}-{$a}-{seq}", withPer("a", "b"))},
		{newSpec(billFormat, withPer("type"), withMax(99999)), newSpec("{$type}{yyyyMMdd}{seq:6}", withPer("type"), withMax(999999))},
		{newSpec("T{seq:6}"), newSpec("T{random:6}")},
		{newSpec("T0{random:6}"), newSpec("T{random:7}")},
	} {
		used, r := mustCompile(t, pair[0]), mustCompile(t, pair[1])
		assertExample(t, r.CheckEdit(used), used, r)
	}
}

func TestFieldsFixedOnceUsed(t *testing.T) {
	for expected, pair := range map[string][2]Spec{
		"allow_repeats: ":      {newSpec("{seq}"), newSpec("{seq}", withRepeats)},
		"per: ":                {newSpec("{$a}-{seq}"), newSpec("{$a}-{seq}", withPer("a"))},
		"week_start: ":         {newSpec("{seq}"), newSpec("{seq}", withSundayWeeks)},
		"fiscal_start_month: ": {newSpec("{seq}"), newSpec("{seq}", withFiscalMonth(4))},
		"set it to yearly":     {newSpec("{yyyy}{random:6}"), newSpec("{yyyyMM}{random:6}")},
		"become {random:5}":    {newSpec("{random:6}"), newSpec("{random:5}")},
		"become {random:8:aln": {newSpec("{random:6}"), newSpec("{random:8:alnum}")},
		"become {seq}":         {newSpec("{uuid}"), newSpec("{seq}")},
	} {
		assertError[*DefinitionError](t, mustCompile(t, pair[1]).CheckEdit(mustCompile(t, pair[0])), expected)
	}
}

func TestNeighbours(t *testing.T) {
	for _, c := range []struct {
		a, b     Spec
		disjoint bool
	}{
		{newSpec("INV-{seq}"), newSpec("ORD-{seq}"), true},
		{newSpec("INV-{seq}"), newSpec("INV-C-{seq}"), true},
		{newSpec("INV-{seq}"), newSpec("INV-{yyyy}-{seq}"), true},
		{newSpec("{seq}/A"), newSpec("{seq}/B"), true},
		{newSpec("{yyyy}-INV-{seq}"), newSpec("{yyyy}-ORD-{seq}"), true},
		{newSpec("{$c}-INV-{yyyy}-{seq}"), newSpec("{$c}-ORD-{yyyy}-{seq}"), true},
		{newSpec("N{seq:6}", withMax(499999)), newSpec("N{seq:6}", withStart(500000)), true},
		{newSpec("test1{seq}", withMax(9)), newSpec("test{seq:2}", withStart(20)), true},
		{newSpec("{random:6}"), newSpec("{random:7}"), true},
		{newSpec("{$a}-{seq}", withVariable("a", VarSpec{MaxLength: 2})), newSpec("INV-{seq}"), true},
		{newSpec("{$a}-{seq}", withVariable("a", VarSpec{MaxLength: 3})), newSpec("INV-{seq}"), false},
		{newSpec("N{seq:6}", withMax(500000)), newSpec("N{seq:6}", withStart(500000)), false},
		{newSpec("test1{seq}"), newSpec("test{seq:2}"), false},
		{newSpec("INV-{seq}"), newSpec("INV-{seq}"), false},
		{newSpec("{uuid}"), newSpec("{uuid}"), false},
		{newSpec("{$a}-{seq}"), newSpec("№‑{yyyy}-{seq}"), false},
		{newSpec("{seq}{check:luhn}"), newSpec("{seq}{check:gs1}"), false},
	} {
		a, b := mustCompile(t, c.a), mustCompile(t, c.b)
		for _, err := range []error{a.CheckNeighbour(b), b.CheckNeighbour(a)} {
			if !c.disjoint {
				assertExample(t, err, a, b)
			} else if err != nil {
				t.Error(err)
			}
		}
	}
}

// hardFormats are as long as a format can be, and built to make the analysis work.
var hardFormats = map[string]Spec{
	"literal":       newSpec("{$a}"+strings.Repeat("1", 243)+"{$b}{seq}", withMaxLength(1024)),
	"variables":     newSpec(manyVariables(50, "|}")+"{seq}", withMaxLength(1024), withPer("a")),
	"separators":    newSpec(manyVariables(47, "}-")+"{yyyyMMdd}-{seq}", withMaxLength(1024), withPer("a")),
	"dates":         newSpec("{$a}{"+strings.Repeat("yyyyMMdd", 30)+"}{$b}-{seq}", withMaxLength(1024)),
	"mixed":         newSpec(manyVariables(14, "|}{yyMM}{fy:2}")+"{seq}", withMaxLength(1024), withFiscalMonth(4)),
	"checks":        newSpec("{$a}{seq}"+strings.Repeat("{check:mod97}", 19), withMaxLength(1024)),
	"spelled dates": newSpec("{$a}{"+strings.Repeat("dM", 115)+"}{yyyy}{$b}-{seq}", withMaxLength(1024)),
	"binary":        newSpec("{$a}{seq:1:custom}{$b}", withAlphabet("01"), withMaxLength(1024)),
	"listed values": newSpec("{$a}-{yyyyMMdd}-{seq}", withPer("a"), withValues("a", listUnpaddedNumbers(MaxVarValues)...)),
	"long variable": newSpec("{$a}{$b}{$c}{$d}{seq:64}", withMaxLength(1024), withPer("a"), longVariables),
}

func longVariables(s *Spec) {
	s.Vars = map[string]VarSpec{"a": {MaxLength: 254}, "b": {Length: 254}, "c": {Length: 254}, "d": {MaxLength: 254}}
}

func TestWorkIsBounded(t *testing.T) {
	if err := mustCompile(t, hardFormats["listed values"]).CheckSelf(); err != nil {
		t.Errorf("the longest list of values is refused: %v", err)
	}
	err := mustCompile(t, hardFormats["literal"]).CheckSelf()
	assertError[*Collision](t, err, "bound on work")
}
