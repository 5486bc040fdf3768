package rule

import (
	"slices"
	"strings"
	"testing"
)

func TestValuesThatShareACounter(t *testing.T) {
	groups := [][]string{
		{"acme", "ACME", " Acme\t", "\u00a0acme"}, {"ac me"},
		{"Müller", "MU\u0308LLER"}, {"Muller"}, {"Straße", "STRASSE"}, {"ΟΔΟΣ", "οδος", "οδοσ"}, {"k", "\u212a"},
	}
	owner := map[string]int{}
	for i, group := range groups {
		for _, text := range group {
			owner[parseVars(t, "a="+text)[0].Key] = i
		}
	}
	if len(owner) != len(groups) {
		t.Errorf("%d groups have the keys %v", len(groups), owner)
	}
}

func TestDefaultSharesACounterWithTheSameValue(t *testing.T) {
	for fallback, given := range map[string]string{"GEN": "gen", "STRAßE": "strasse"} {
		r := mustCompile(t, newSpec("{$a|"+fallback+"}-{seq}", withPer("a")))
		bound, err := r.Bind(nil)
		if err != nil || bound[0].Text != fallback || bound[0].Key != parseVars(t, "a="+given)[0].Key {
			t.Errorf("%s binds as %v, %v", fallback, bound, err)
		}
	}
	_, err := Compile(newSpec("{$a|é}-{seq}"))
	assertError[*DefinitionError](t, err, "not been normalized")
}

func TestBadText(t *testing.T) {
	for text, expected := range map[string]string{
		"a\x00b": "character 2 is the control character U+0000", "é\u2028b": "character 2 is the control", "\x1b[31m": "control",
		"a\xc3": "UTF-8", "\U000e0080": "does not assign", "\uffff": "does not assign",
	} {
		_, err := NewVar("a", text)
		assertError[*InputError](t, err, expected)
		assertError[*InputError](t, CheckText(text), expected)
	}
	_, err := NewVar("a", strings.Repeat("é", 128))
	assertError[*InputError](t, err, "256 bytes; the limit is 255")
	_, err = NewVar("a b", "x")
	assertError[*InputError](t, err, "not a variable's name")
	if err := CheckText("株式会社 می\u200cخواهم 👩\u200d💻"); err != nil {
		t.Error(err)
	}
}

func TestBindErrors(t *testing.T) {
	store := newSpec("{$store}{seq}", withVariable("store", threeDigits))
	for _, c := range []struct {
		spec     Spec
		given    []string
		expected string
	}{
		{store, nil, "vars.store: the format prints"},
		{store, []string{"store= "}, "vars.store: the format prints"},
		{store, []string{"store=001", "Store=1"}, "vars.Store: Store is not a variable of the format, which has store"},
		{store, []string{"store=01"}, "exactly 3 characters"},
		{store, []string{"store=٠١٢"}, "outside the charset digits"},
		{newSpec("{seq}"), []string{"a=1"}, "which has none"},
		{newSpec("{$a}-{seq}", withVariable("a", VarSpec{MaxLength: 2})), []string{"a=ééé"}, "at most 2 characters"},
		{newSpec("{$a}-{$b}-{seq}", withPer("a", "b")), []string{"a=x", "b=y-z"}, `vars.b: "y-z" holds "-"`},
		{newSpec("{$a} ‑ {$b}-{seq}", withPer("a")), []string{"a=x", "b=y‑z"}, `holds "‑"`},
		{newSpec("{$a}/{seq}/{$b}"), []string{"a=x", "b=1/z"}, `holds "/"`},
	} {
		_, err := mustCompile(t, c.spec).Bind(parseVars(t, c.given...))
		assertError[*InputError](t, err, c.expected)
	}
}

func TestSeparatorIsAllowedWhereItIsHarmless(t *testing.T) {
	for _, spec := range []Spec{
		newSpec("{$a}-{$b}-{seq}"),
		newSpec("{$a}-{$b}-{seq}", withPer("a", "b"), withVariable("a", letters)),
		newSpec("{$a}-{$b}-{seq}", withPer("a", "b"), withVariable("b", VarSpec{Length: 3})),
	} {
		checkReadBack(t, mustCompile(t, spec), 0, parseVars(t, "a=x", "b=y-z"), 1)
	}
}

func TestBindPer(t *testing.T) {
	r := mustCompile(t, newSpec("{$b}-{$a|X}-{$c}-{seq}", withPer("b", "a")))
	actual, err := r.BindPer(parseVars(t, "b=y", "other=1"))
	if err != nil || !slices.Equal(actual, parseVars(t, "a=X", "b=y")) {
		t.Errorf("actual %v, %v", actual, err)
	}
	_, err = r.BindPer(nil)
	assertError[*InputError](t, err, "vars.b")
}
