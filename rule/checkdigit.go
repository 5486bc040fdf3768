package rule

import (
	"maps"
	"slices"
	"strings"
)

// checkMethod is the algorithm of a {check:METHOD} token.
type checkMethod struct {
	// lowest and highest are the extreme results, written in alphabet.
	lowest, highest string
	alphabet        string
	// coversLetters is set if the input includes ASCII letters, with the values 10 to 35.
	coversLetters bool
	// coversSuffix is set if the input is the text after the token, and not before it.
	coversSuffix bool
	compute      func(checkInput) int
}

const digitsAndX = digitChars + "X"

var checkMethods = map[string]*checkMethod{
	"luhn":     {lowest: "0", highest: "9", alphabet: digitChars, compute: computeLuhn},
	"gs1":      {lowest: "0", highest: "9", alphabet: digitChars, compute: computeGS1},
	"mod97":    {lowest: "02", highest: "98", alphabet: digitChars, compute: computeMod97},
	"damm":     {lowest: "0", highest: "9", alphabet: digitChars, compute: computeDamm},
	"verhoeff": {lowest: "0", highest: "9", alphabet: digitChars, compute: computeVerhoeff},
	"mod11_2":  {lowest: "0", highest: "X", alphabet: digitsAndX, compute: computeMod11Radix2},
	"mod11_10": {lowest: "0", highest: "9", alphabet: digitChars, compute: computeHybrid},
	"mod37_36": {lowest: "0", highest: "Z", alphabet: base36Chars, coversLetters: true, compute: computeHybrid},
	"isbn10":   {lowest: "0", highest: "X", alphabet: digitsAndX, compute: computeISBN10},
	"iso6346":  {lowest: "0", highest: "9", alphabet: digitChars, coversLetters: true, compute: computeISO6346},
	"isin":     {lowest: "0", highest: "9", alphabet: digitChars, coversLetters: true, compute: computeLuhn},
	"lei":      {lowest: "02", highest: "98", alphabet: digitChars, coversLetters: true, compute: computeMod97},
	"swiss_qr": {lowest: "0", highest: "9", alphabet: digitChars, compute: computeSwissQR},
	"belgian":  {lowest: "01", highest: "97", alphabet: digitChars, compute: computeBelgian},
	"finnish":  {lowest: "0", highest: "9", alphabet: digitChars, compute: computeFinnish},
	"rf":       {lowest: "02", highest: "98", alphabet: digitChars, coversLetters: true, coversSuffix: true, compute: computeCreditorReference},
}

func listCheckMethods() string { return strings.Join(slices.Sorted(maps.Keys(checkMethods)), ", ") }

func (m *checkMethod) getWidth() int { return len(m.lowest) }

// putResult writes the check characters of a text to dst, which has the method's width.
func (m *checkMethod) putResult(dst, text []byte) {
	input := checkInput{text: text, base: len(digitChars)}
	if m.coversLetters {
		input.base = len(base36Chars)
	}
	result := m.compute(input)
	if len(dst) == 1 {
		dst[0] = m.alphabet[result]
		return
	}
	putDigits(dst, uint64(result))
}

// checkInput is a text in which a check method reads the digits, and the letters
// if it covers them. Other characters are skipped.
type checkInput struct {
	text []byte
	// base is 10, or 36 if letters are covered.
	base int
}

// alphanumericValues maps 0-9, A-Z and a-z to their values in base 36, and every other byte to 36.
var alphanumericValues = func() (values [256]uint8) {
	for c := range values {
		values[c] = uint8(len(base36Chars))
	}
	for value := range len(base36Chars) {
		values[base36Chars[value]] = uint8(value)
		values[(digitChars + lowerChars)[value]] = uint8(value)
	}
	return values
}()

// foldLeft combines the covered values from the first to the last.
func (in checkInput) foldLeft(result int, combine func(result, value int) int) int {
	for _, c := range in.text {
		if value := int(alphanumericValues[c]); value < in.base {
			result = combine(result, value)
		}
	}
	return result
}

// foldRight combines the covered values from the last, whose rank is 0, to the first.
func (in checkInput) foldRight(combine func(result, value, rank int) int) int {
	result, rank := 0, 0
	for index := len(in.text) - 1; index >= 0; index-- {
		if value := int(alphanumericValues[in.text[index]]); value < in.base {
			result = combine(result, value, rank)
			rank++
		}
	}
	return result
}

// computeLuhn expands a letter to its two decimal digits, as ISO 6166 (ISIN) does.
func computeLuhn(in checkInput) int {
	doubled := true
	addDigit := func(sum, digit int) int {
		if doubled {
			digit = 2*digit%10 + 2*digit/10
		}
		doubled = !doubled
		return sum + digit
	}
	return complementMod10(in.foldRight(func(sum, value, _ int) int {
		if value < 10 {
			return addDigit(sum, value)
		}
		return addDigit(addDigit(sum, value%10), value/10)
	}))
}

func complementMod10(sum int) int { return (10 - sum%10) % 10 }

func computeGS1(in checkInput) int {
	return complementMod10(in.foldRight(func(sum, value, rank int) int { return sum + value*[...]int{3, 1}[rank%2] }))
}

// computeFinnish is the check digit of a Finnish payment reference.
func computeFinnish(in checkInput) int {
	return complementMod10(in.foldRight(func(sum, value, rank int) int { return sum + value*[...]int{7, 3, 1}[rank%3] }))
}

// computeRemainder97 reads the input as a decimal number in which a letter is two digits.
func computeRemainder97(in checkInput) int {
	return in.foldLeft(0, func(remainder, value int) int {
		if value >= 10 {
			remainder *= 10
		}
		return (remainder*10 + value) % 97
	})
}

// computeMod97 is ISO 7064 MOD 97-10.
func computeMod97(in checkInput) int { return 98 - computeRemainder97(in)*100%97 }

// computeCreditorReference is ISO 11649: MOD 97-10 of the reference followed by "RF".
func computeCreditorReference(in checkInput) int {
	const digitsOfRF = 2715
	return 98 - (computeRemainder97(in)*10_000+digitsOfRF)*100%97
}

// computeBelgian is the check of a Belgian structured communication, in which remainder 0 is 97.
func computeBelgian(in checkInput) int { return (computeRemainder97(in)+96)%97 + 1 }

// computeMod11Radix2 is ISO 7064 MOD 11-2.
func computeMod11Radix2(in checkInput) int {
	return (12 - in.foldLeft(0, func(sum, value int) int { return (sum + value) * 2 % 11 })) % 11
}

// computeHybrid is ISO 7064 MOD 11,10 for digits and MOD 37,36 for alphanumerics.
func computeHybrid(in checkInput) int {
	product := in.foldLeft(in.base, func(product, value int) int {
		sum := (product+value-1)%in.base + 1
		return 2 * sum % (in.base + 1)
	})
	return (in.base + 1 - product) % in.base
}

func computeISBN10(in checkInput) int {
	weight := 0
	return in.foldLeft(0, func(sum, value int) int {
		weight++
		return (sum + weight*value) % 11
	})
}

// computeISO6346 is the check digit of a shipping container. Its letter values omit the multiples of 11.
func computeISO6346(in checkInput) int {
	weight := 1
	sum := in.foldLeft(0, func(sum, value int) int {
		sum += weight * (value + max(value-1, 0)/10)
		weight = 2 * weight % 11
		return sum
	})
	return sum % 11 % 10
}

// computeSwissQR is the recursive modulo 10 of a Swiss QR reference.
func computeSwissQR(in checkInput) int {
	carries := [...]int{0, 9, 4, 6, 8, 2, 7, 1, 3, 5}
	return complementMod10(in.foldLeft(0, func(carry, value int) int { return carries[(carry+value)%10] }))
}

// dammTable is the quasigroup of the Damm algorithm, indexed by interim digit and next digit.
var dammTable = [10]string{
	"0317598642", "7092154863", "4206871359", "1750983426", "6123045978",
	"3674209581", "5869720134", "8945362017", "9438617205", "2581436790",
}

func computeDamm(in checkInput) int {
	return in.foldLeft(0, func(interim, value int) int { return int(dammTable[interim][value] - '0') })
}

// The tables of the Verhoeff algorithm: products and inverses in the dihedral
// group D5, and the permutation of a digit by its position.
var (
	verhoeffProducts = [10]string{
		"0123456789", "1234067895", "2340178956", "3401289567", "4012395678",
		"5987604321", "6598710432", "7659821043", "8765932104", "9876543210",
	}
	verhoeffInverses     = "0432156789"
	verhoeffPermutations = [8]string{
		"0123456789", "1576283094", "5803796142", "8916043527", "9453126870", "4286573901", "2793806415", "7046913258",
	}
)

func computeVerhoeff(in checkInput) int {
	product := in.foldRight(func(product, value, rank int) int {
		permuted := verhoeffPermutations[(rank+1)%8][value] - '0'
		return int(verhoeffProducts[product][permuted] - '0')
	})
	return int(verhoeffInverses[product] - '0')
}
