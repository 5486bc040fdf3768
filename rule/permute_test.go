package rule

import (
	"regexp"
	"testing"
)

func printValue(r *Rule, s Secret, value int64) string {
	p := r.NewPrinter(0, nil, s)
	return string(p.Append(nil, value))
}

// If this test fails, the change would issue numbers again. Undo it; never update the table.
func TestPermutationsNeverChange(t *testing.T) {
	for _, c := range []struct {
		format   string
		value    int64
		expected string
	}{
		{"{random:1}", 1, "3"},
		{"{random:7}", 1, "0589031"},
		{"{random:8}", 1, "82625066"},
		{"{random:8}", 2, "03666375"},
		{"{random:8}", 100000000, "31397905"},
		{"{random:8:alpha}", 1, "DNADBUMV"},
		{"{random:8:alnum}", 1, "THFFXMLZ"},
		{"{random:19}", 1<<62 - 1, "6213700379335324524"},
		{"{random:24:alnum}", 1<<62 - 1, "YHI4JW0IYLY9JS5J2XH6P9QL"},
		{"{random:32:alnum}", 1, "X2TPTYY2EQ2I5CNRE2BAET0XHZ47B5NA"},
		{"{uuid}", 1, "5d1b41ba-e9c8-40a5-884c-99fc5532e9b5"},
		{"{uuid}", 1<<62 - 1, "fd0d44e8-9f48-4455-8c4a-01632afbcfd7"},
	} {
		r := mustCompile(t, newSpec(c.format))
		if actual := printValue(r, testSecret, c.value); actual != c.expected {
			t.Errorf("{%q, %d, %q}, expected %q", c.format, c.value, actual, c.expected)
		}
		checkReadBack(t, r, 0, nil, c.value)
	}
}

func TestPermutationIsABijection(t *testing.T) {
	for format, size := range map[string]int64{
		"{random:1}": 10, "{random:2}": 100, "{random:3}": 1000, "{random:4}": 10000,
		"{random:1:alnum}": 36, "{random:2:alnum}": 1296, "{random:3:alpha}": 17576,
	} {
		r := mustCompile(t, newSpec(format))
		if limit, bounded := r.GetLimit(); limit != size || !bounded {
			t.Errorf("%s has the limit %d", format, limit)
		}
		p := r.NewPrinter(0, nil, testSecret)
		for value := int64(1); value <= size; value++ {
			// Each of `size` values has a text of its own, out of `size` that fit.
			text := string(p.Append(nil, value))
			if _, err := r.Read(text); err != nil || p.permutation.parseValue(text) != value {
				t.Fatalf("%s: %d prints %q, which reads as %d, %v", format, value, text, p.permutation.parseValue(text), err)
			}
		}
	}
}

func TestSecretPicksThePermutation(t *testing.T) {
	r := mustCompile(t, newSpec("{random:12}"))
	seen := map[string]bool{}
	for _, s := range []Secret{testSecret, {Key: testSecret.Key}, {Tweak: testSecret.Tweak}} {
		seen[printValue(r, s, 1)] = true
	}
	if len(seen) != 3 {
		t.Errorf("three secrets print %v", seen)
	}
}

func TestUUIDsAreValidAndEven(t *testing.T) {
	const count = 3200
	valid := regexp.MustCompile(`^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`)
	r := mustCompile(t, newSpec("{uuid}"))
	p := r.NewPrinter(0, nil, testSecret)
	var tally [36][128]int
	for value := int64(1); value <= count; value++ {
		text := p.Append(nil, value)
		if !valid.Match(text) || p.permutation.parseValue(string(text)) != value {
			t.Fatalf("%d prints %s", value, text)
		}
		for i, c := range text {
			tally[i][c]++
		}
	}
	for i := range tally {
		alphabet := r.body.getAlphabetAt(i)
		for _, c := range alphabet {
			if share := tally[i][c] * len(alphabet); share < count*2/3 || share > count*4/3 {
				t.Errorf("%c is at place %d in %d of %d", c, i, tally[i][c], count)
			}
		}
	}
}

func TestForeignTextsGetValuesThatNoCounterReaches(t *testing.T) {
	wide := mustCompile(t, newSpec("{random:30}"))
	own := []byte(printValue(wide, testSecret, 1))
	own[29] ^= 1
	for r, text := range map[*Rule]string{mustCompile(t, newSpec("{uuid}")): "f47ac10b-58cc-4372-a567-0e02b2c3d479", wide: string(own)} {
		g, err := r.Read(text)
		if err != nil {
			t.Fatal(err)
		}
		if limit, _ := r.GetLimit(); g.GetValue(testSecret) <= limit {
			t.Errorf("%s has the value %d", text, g.GetValue(testSecret))
		}
	}
}
