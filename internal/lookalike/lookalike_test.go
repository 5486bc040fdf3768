package lookalike

import "testing"

func TestFold(t *testing.T) {
	for expected, texts := range map[string][]string{
		"acme":        {"acme", "ACME", "acme\u200b", "\ufeffacme", "ac\u00adme", "ａｃｍｅ", "acme\ufe0f", "acme \u200b", "acme\u3164"},
		"caf\u00e9":   {"CAF\u00c9", "cafe\u0301", "cafe\u034f\u0301"},
		"strasse":     {"Straße", "STRASSE"},
		"a b":         {"A\u00a0B"},
		"mhz":         {"\u3392"},
		"\u06001":     {"\u06001"}, // a format character that is visible
		"\u0430cme":   {"\u0410CME"},
		"acme europe": {"Acme Europe"},
	} {
		for _, text := range texts {
			if actual := Fold(text); actual != expected {
				t.Errorf("Fold(%+q) = %+q, expected %+q", text, actual, expected)
			}
		}
	}
}

func TestRemoveIgnorableKeepsCaseAndWidth(t *testing.T) {
	if actual := RemoveIgnorable("\ufeffNo\u00adrd１\u200d"); actual != "Nord１" {
		t.Errorf("RemoveIgnorable returned %+q", actual)
	}
}
