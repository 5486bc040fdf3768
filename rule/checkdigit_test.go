package rule

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// debianPython is the interpreter for which Debian's python3-stdnum is installed.
const debianPython = "/usr/bin/python3"

func generateCheckInput(rng *rand.Rand, name string) string {
	alphabet, length := digitChars, 1+rng.IntN(21)
	if checkMethods[name].coversLetters {
		alphabet = base36Chars
	}
	switch name {
	case "isbn10":
		length = 9
	case "finnish":
		length = 1 + rng.IntN(12) // the reference implementation has 12 weights
	}
	input := make([]byte, length)
	for index := range input {
		input[index] = alphabet[rng.IntN(len(alphabet))]
	}
	return string(input)
}

func TestCheckMethodsAgreeWithStdnum(t *testing.T) {
	if err := exec.Command(debianPython, "-c", "import stdnum").Run(); err != nil && os.Getenv("CI") == "" {
		t.Skip("python3-stdnum is not installed")
	}
	const inputsPerMethod = 2000
	rng := rand.New(rand.NewPCG(15, 15))
	var requests, actual []string
	for _, name := range slices.Sorted(maps.Keys(checkMethods)) {
		method := checkMethods[name]
		for range inputsPerMethod {
			input, result := generateCheckInput(rng, name), make([]byte, method.getWidth())
			method.putResult(result, []byte(input))
			if string(result) < method.lowest || string(result) > method.highest {
				t.Fatalf("%s of %s is %s, outside the range that the collision analysis assumes", name, input, result)
			}
			requests, actual = append(requests, name+" "+input), append(actual, string(result))
		}
	}
	command := exec.Command(debianPython, "testdata/stdnum_checks.py")
	command.Stdin, command.Stderr = strings.NewReader(strings.Join(requests, "\n")), os.Stderr
	output, err := command.Output()
	expected := strings.Fields(string(output))
	if err != nil || len(expected) != len(actual) {
		t.Fatalf("stdnum returned %d results for %d inputs: %v", len(expected), len(actual), err)
	}
	for index, request := range requests {
		if actual[index] != expected[index] {
			t.Fatalf("%s = %s, stdnum has %s", request, actual[index], expected[index])
		}
	}
}

func TestCheckTokensPrintKnownNumbers(t *testing.T) {
	for _, c := range []struct {
		format   string
		value    int64
		expected string
	}{
		{"{seq}{check:damm}", 572, "5724"},
		{"{seq}{check:verhoeff}", 1234, "12340"},
		{"{seq:10}{check:belgian}", 120240001, "012024000162"},
		{"{seq:10}{check:belgian}", 97, "000000009797"},
		{"US{seq:9}{check:isin}", 37833100, "US0378331005"},
		{"CSQU{seq:6}{check:iso6346}", 305438, "CSQU3054383"},
		{"csqu {seq:6} {check:iso6346}", 305438, "csqu 305438 3"},
		{"RF{check:rf}{seq}", 539007547034, "RF18539007547034"},
		{"0-8044-{seq:4}-{check:isbn10}", 2957, "0-8044-2957-X"},
		{"{seq}{check:finnish}", 123456, "1234561"},
		// The Finnish digit covers only 123456, and rf covers it in turn.
		{"RF{check:rf}{seq}{check:finnish}", 123456, "RF341234561"},
	} {
		r := mustCompile(t, newSpec(c.format))
		if actual := printValue(r, Secret{}, c.value); actual != c.expected {
			t.Errorf("%s prints %s, expected %s", c.format, actual, c.expected)
		}
		checkReadBack(t, r, 0, nil, c.value)
	}
}

func TestEveryCheckMethodDetectsAMistypedDigit(t *testing.T) {
	for name, method := range checkMethods {
		format := fmt.Sprintf("{seq:6}-{check:%s}", name)
		if method.coversSuffix {
			format = "RF{check:rf}{seq:6}"
		}
		r := mustCompile(t, newSpec(format))
		_, err := r.Read(strings.Replace(printValue(r, Secret{}, 123456), "345", "355", 1))
		assertError[*InputError](t, err, "check digit")
	}
}
