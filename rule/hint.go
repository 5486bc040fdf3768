package rule

import (
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/width"

	"example.com/numero/internal/catalog"
)

// foreignWords maps tokens of other systems, in lower case, to ours.
var foreignWords = map[string]string{
	"n": "{seq}", "num": "{seq}", "number": "{seq}", "counter": "{seq}", "count": "{seq}", "serial": "{seq}",
	"seq": "{seq}", "sequence": "{seq}", "id": "{seq}", "no": "{seq}", "%d": "{seq}",
	"rand": "{random:8}", "random": "{random:8}", "guid": "{uuid}", "uuid": "{uuid}",
	"check": "{check:luhn}", "checksum": "{check:luhn}",
	"date": "{yyyyMMdd}", "time": "{HHmmss}", "year": "{yyyy}", "month": "{MM}", "day": "{dd}",
	"hour": "{HH}", "minute": "{mm}", "second": "{ss}", "q": "{quarter}", "qq": "{quarter}", "quarter": "{quarter}",
	"w": "{isoweek}", "ww": "{isoweek}", "week": "{isoweek}", "isoweek": "{isoweek}",
	"mon": "{MMM}", "mmm": "{MMM}", "mmmm": "{MMM}", "monthname": "{MMM}", "roman": "{month:roman}", "rm": "{month:roman}",
	"ddd": "{doy}", "doy": "{doy}", "julian": "{doy}", "dayofyear": "{doy}", "m": "{M}", "d": "{d}", "y": "{yyyy}", "yyy": "{yyyy}",
	"buddhist": "{year:buddhist}", "be": "{year:buddhist}", "bbbb": "{year:buddhist}", "thai": "{year:buddhist}",
	"minguo": "{year:minguo}", "roc": "{year:minguo}", "taiwan": "{year:minguo}", "range": "{range}", "hex": "{seq:4:hex}",
	"gggg": "{isoyear}", "isoyear": "{isoyear}", "fy": "{fy}", "fyend": "{fyend}",
}

// foreignDates respells the layouts of strftime, Go, Moment and SQL. The first match wins.
var foreignDates = strings.NewReplacer(
	"%Y", "yyyy", "%y", "yy", "%m", "MM", "%d", "dd", "%H", "HH", "%M", "mm", "%S", "ss", "%F", "yyyy-MM-dd",
	"%b", "MMM", "%h", "MMM", "%-m", "M", "%-d", "d", "Jan", "MMM", "MON", "MMM",
	"2006", "yyyy", "06", "yy", "01", "MM", "02", "dd", "15", "HH", "04", "mm", "05", "ss",
	"YY", "yy", "DD", "dd", "HH24", "HH", "hh", "HH", "MI", "mm", "SS", "ss",
)

// foreignCounter matches ####, 0000, NNNN and %04d.
var foreignCounter = regexp.MustCompile(`%0?([0-9]{1,2})d|#+|0{2,}|[Nn]{2,}|[Xx]{3,}`)

// suggestToken returns a hint at the token that was probably meant by an unknown one.
func suggestToken(token string) catalog.Message {
	token = strings.Trim(token, " ")
	if counter, ours := convertForeignCounter(token); counter != "" && counter == token {
		return catalog.HintUseToken(ours)
	}
	name, options, _ := strings.Cut(token, ":")
	if suggestion, found := suggestCalendarOption(lowerASCII(name), lowerASCII(options)); found {
		return suggestion
	}
	if method, found := findSimilarName(token, checkMethodSynonyms, checkMethods); found {
		return catalog.HintUseToken("{check:" + method + "}")
	}
	for _, dayOfYearPattern := range []string{"%j", "DDD", "doy"} {
		yearPattern, found := strings.CutSuffix(token, dayOfYearPattern)
		yearToken := foreignDates.Replace(yearPattern)
		if found && yearToken == "" {
			return catalog.HintUseToken("{doy}")
		}
		if found && strings.Trim(yearToken, "y") == "" {
			return catalog.HintUseToken("{" + yearToken + "}{doy}")
		}
	}
	for _, layout := range []string{token, options} {
		layout = foreignDates.Replace(layout)
		if !strings.Contains(layout, "HH") && !strings.Contains(layout, "MM") {
			layout = strings.Replace(layout, "mm", "MM", 1)
		}
		if _, ok := appendDates(nil, layout); ok {
			return catalog.HintUseToken("{" + layout + "}")
		}
	}
	switch ours := foreignWords[lowerASCII(name)]; {
	case ours == "{seq}" && options != "" && digits.containsAll(options) && options[0] != '0':
		return catalog.HintUseToken("{seq:" + options + "}")
	case ours != "":
		return catalog.HintUseToken(ours)
	case strings.Trim(token, "yYMdDHhms") != "" && isValidName(token):
		return catalog.HintVariable(token)
	}
	return catalog.HintTokenList(
		"seq, random, uuid, check, $variable, range, quarter, isoyear, isoweek, doy, fy, fyend, month:roman, month:letter, year:buddhist, year:minguo",
		"yyyy, yy, y, MMM, MM, M, dd, d, HH, mm, ss",
	)
}

// suggestCalendarOption returns a hint for {year:OPTION} or {month:OPTION}, given in lower case.
func suggestCalendarOption(name, option string) (catalog.Message, bool) {
	choices := map[string]string{"year": "{yyyy}, {yy}, {y}, {year:buddhist}, {year:minguo}", "month": "{MM}, {M}, {MMM}, {month:roman}, {month:letter}"}[name]
	if choices == "" || option == "" {
		return catalog.Message{}, false
	}
	if token := foreignWords[option]; strings.HasPrefix(token, "{"+name+":") {
		return catalog.HintUseToken(token), true
	}
	return catalog.HintUseOneOf(choices), true
}

// Other common names of alphabets and check methods, as simplifyName returns them.
var (
	alphabetSynonyms = map[string]string{
		"hexadecimal": "hex", "base16": "hex", "16": "hex", "x": "hex", "36": "base36", "alphanumeric": "base36",
		"base32": "crockford", "32": "crockford", "letters": "alpha", "upper": "alpha", "decimal": "digits", "numeric": "digits",
	}
	checkMethodSynonyms = map[string]string{
		"mod10": "luhn", "imei": "luhn", "ean": "gs1", "ean13": "gs1", "upc": "gs1", "gtin": "gs1", "isbn13": "gs1", "sscc": "gs1",
		"mod9710": "mod97", "iban": "lei", "mod11": "mod11_2", "orcid": "mod11_2", "mod36": "mod37_36", "isbn": "isbn10", "container": "iso6346",
		"iso11649": "rf", "esr": "swiss_qr", "qr": "swiss_qr", "swiss": "swiss_qr", "ogm": "belgian", "vcs": "belgian", "731": "finnish",
	}
)

// simplifyName removes differences of letter case and punctuation.
func simplifyName(name string) string {
	return strings.NewReplacer("_", "", "-", "", ",", "", " ", "").Replace(lowerASCII(name))
}

// findSimilarName returns the key of known that a name misspells or is a synonym of.
func findSimilarName[T any](name string, synonyms map[string]string, known map[string]T) (string, bool) {
	simplified := simplifyName(name)
	for candidate := range known {
		if simplifyName(candidate) == simplified {
			return candidate, true
		}
	}
	similar, found := synonyms[simplified]
	return similar, found
}

func describeUnknownCheckMethod(token, name string) catalog.Message {
	message := catalog.FormatUnknownCheckMethod(token, listCheckMethods())
	if method, found := findSimilarName(name, checkMethodSynonyms, checkMethods); found {
		return catalog.MessageWithHint(message, catalog.HintUseToken("{check:"+method+"}"))
	}
	return message
}

// describeUnknownAlphabet takes the token, and separately its text before the alphabet's name.
func describeUnknownAlphabet(token, nameAndWidth, name string) catalog.Message {
	message := catalog.FormatUnknownAlphabet(token, listAlphabets())
	if alphabet, found := findSimilarName(name, alphabetSynonyms, namedAlphabets); found {
		return catalog.MessageWithHint(message, catalog.HintUseToken("{"+nameAndWidth+":"+alphabet+"}"))
	}
	return catalog.MessageWithHint(message, catalog.HintCustomAlphabet("{"+nameAndWidth+":custom}"))
}

// foreignMask matches a mask in the notation of another system, such as LLNNN, aa999 or ??###.
var foreignMask = regexp.MustCompile(`^[AaLl?@XZ][AaLl?@XZ09Nn#. /-]*[09Nn#]$`)

// suggestBodyOptions returns the token that was probably meant if the options of
// {seq} or {random} are an alphabet without a width, or a mask in another notation.
func suggestBodyOptions(tokenName, options string) (token string, found bool) {
	if digits.containsAll(options) {
		return "", false
	}
	if alphabet, found := findSimilarName(options, alphabetSynonyms, namedAlphabets); found && !strings.ContainsAny(options[:1], digitChars) {
		return "{" + tokenName + ":6:" + alphabet + "}", true
	}
	if tokenName != "seq" || !foreignMask.MatchString(options) {
		return "", false
	}
	return "{seq:" + strings.Map(func(c rune) rune {
		switch {
		case strings.ContainsRune(maskPunctuation, c):
			return c
		case strings.ContainsRune("09Nn#", c):
			return '0'
		default:
			return 'A'
		}
	}, options) + "}", true
}

// describeMissingBody returns the error for a format without a body, with a hint
// if the format has a counter in the syntax of another system.
func describeMissingBody(format string) catalog.Message {
	message := catalog.FormatWithoutBody()
	if strings.Contains(format, "{{") {
		return catalog.MessageWithHint(message, catalog.HintDoubledBraces())
	}
	if counter, token := convertForeignCounter(format); counter != "" {
		message = catalog.MessageWithHint(message, catalog.HintReplaceToken(counter, token))
	}
	if strings.Contains(format, "%Y") || strings.Contains(format, "%y") || strings.Contains(format, "YY") {
		message = catalog.MessageWithHint(message, catalog.HintDateInBraces())
	}
	return message
}

// bracedText matches text in ASCII or full-width braces.
var bracedText = regexp.MustCompile(`[{｛][^{}｛｝]*[}｝]`)

// findFullWidthToken returns the first text of a format that is no token, but would
// be one with its full-width characters narrowed to ASCII.
func findFullWidthToken(format string) (typed, narrowed string, found bool) {
	for _, typed := range bracedText.FindAllString(format, -1) {
		narrowed := width.Fold.String(typed)
		_, typedError := appendToken(nil, strings.Trim(typed, "{}"))
		_, narrowedError := appendToken(nil, strings.Trim(narrowed, "{}"))
		hasASCIIBraces := typed[0] == '{' && typed[len(typed)-1] == '}'
		if narrowed != typed && narrowedError == nil && (typedError != nil || !hasASCIIBraces) {
			return typed, narrowed, true
		}
	}
	return "", "", false
}

// WarnFullWidth is the code of the warning that ListFormatWarnings returns.
const WarnFullWidth = "full_width_token"

// ListFormatWarnings warns of text such as ｛yyyy｝ in a valid format, which prints it literally.
func (r *Rule) ListFormatWarnings() []Warning {
	typed, narrowed, found := findFullWidthToken(r.spec.Format)
	if !found {
		return nil
	}
	return []Warning{{Code: WarnFullWidth, Message: catalog.FormatFullWidthToken(typed, narrowed)}}
}

// explainFullWidth replaces the syntax error of a format that has a token typed
// with full-width characters, as Chinese and Japanese input methods produce
// them. It returns parseError for any other format.
func explainFullWidth(format string, parseError error) error {
	if typed, narrowed, found := findFullWidthToken(format); found {
		return newFormatError(catalog.FormatFullWidthToken(typed, narrowed))
	}
	return parseError
}

func convertForeignCounter(text string) (counter, ours string) {
	switch match := foreignCounter.FindStringSubmatch(text); {
	case match == nil:
		return "", ""
	case match[1] != "":
		return match[0], "{seq:" + match[1] + "}"
	default:
		return match[0], fmt.Sprintf("{seq:%d}", len(match[0]))
	}
}

// printsMinuteForMonth reports whether the format prints mm where MM was surely meant.
func (r *Rule) printsMinuteForMonth() bool {
	return r.fields.has(minute) && !r.fields.has(hour) && !r.fields.has(month) && r.fields&^clockFields != 0
}
