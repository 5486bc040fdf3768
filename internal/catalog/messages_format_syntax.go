package catalog

// Errors in the syntax of a format.
var (
	FormatRequired = define0("format_required", templates{
		en: "a format is required, such as ORD-{yyyyMMdd}-{seq:6}",
		zh: "必须填写格式，例如 ORD-{yyyyMMdd}-{seq:6}",
		ru: "укажите формат, например ORD-{yyyyMMdd}-{seq:6}",
	})
	FormatTooLong = define2[int, int]("format_too_long", templates{
		en: "the format has %[1]d characters; the limit is %[2]d",
		zh: "格式有 %[1]d 个字符，最多允许 %[2]d 个",
		ru: "символов в формате: %[1]d; допустимо не более %[2]d",
	})
	FormatInvalidUTF8 = define0("format_invalid_utf8", templates{
		en: "the format is not valid UTF-8",
		zh: "格式不是有效的 UTF-8 文本",
		ru: "формат не является корректным текстом UTF-8",
	})
	FormatUnmatchedClosingBrace = define1[int]("format_unmatched_closing_brace", templates{
		en: "the } at character %[1]d closes nothing; write }} to print a brace",
		zh: "第 %[1]d 个字符处的 } 没有对应的 {；要输出花括号请写 }}",
		ru: "у скобки } в позиции %[1]d нет пары; чтобы напечатать скобку, напишите }}",
	})
	FormatUnmatchedOpeningBrace = define1[int]("format_unmatched_opening_brace", templates{
		en: "the { at character %[1]d is not closed; write {{ to print a brace",
		zh: "第 %[1]d 个字符处的 { 没有闭合；要输出花括号请写 {{",
		ru: "скобка { в позиции %[1]d не закрыта; чтобы напечатать скобку, напишите {{",
	})
	FormatWithoutBody = define0("format_without_body", templates{
		en: "the format needs one of {seq}, {random:8} and {uuid}",
		zh: "格式必须包含 {seq}、{random:8} 或 {uuid} 之一",
		ru: "в формате должен быть один из элементов {seq}, {random:8} или {uuid}",
	})
	FormatWithTwoBodies = define2[string, string]("format_with_two_bodies", templates{
		en: "the format has both %[1]s and %[2]s; keep exactly one",
		zh: "格式同时包含 %[1]s 和 %[2]s，只能保留一个",
		ru: "в формате есть и %[1]s, и %[2]s; оставьте что-то одно",
	})
	FormatUnknownToken = define1[string]("format_unknown_token", templates{
		en: "%[1]s is not a token",
		zh: "%[1]s 不是有效的占位符",
		ru: "%[1]s не является элементом формата",
	})
	FormatWidthAsPattern = define3[string, int, string]("format_width_as_pattern", templates{
		en: "%[1]s needs its width as a number: write %[2]d for %[3]s",
		zh: "%[1]s 的位数须写成数字：请把 %[3]s 写成 %[2]d",
		ru: "ширина в %[1]s задаётся числом: вместо %[3]s напишите %[2]d",
	})
	FormatInvalidWidth = define3[string, int, string]("format_invalid_width", templates{
		en: "%[1]s needs a width from 1 to %[2]d, as in %[3]s",
		zh: "%[1]s 的位数须在 1 到 %[2]d 之间，例如 %[3]s",
		ru: "ширина в %[1]s должна быть от 1 до %[2]d, например %[3]s",
	})
	FormatUnknownAlphabet = define2[string, string]("format_unknown_alphabet", templates{
		en: "%[1]s names no alphabet; the alphabets are %[2]s",
		zh: "%[1]s 中的字符集无效；可用的字符集有 %[2]s",
		ru: "в %[1]s указан неизвестный алфавит; допустимы: %[2]s",
	})
	FormatUnknownCheckMethod = define2[string, string]("format_unknown_check_method", templates{
		en: "%[1]s names no method; the methods are %[2]s",
		zh: "%[1]s 中的校验算法无效；可用的算法有 %[2]s",
		ru: "в %[1]s указан неизвестный метод; допустимы: %[2]s",
	})
	FormatCheckWithoutInput = define1[string]("format_check_without_input", templates{
		en: "%[1]s covers the digits printed before it, and there are none",
		zh: "%[1]s 校验它前面的数字，但前面没有数字",
		ru: "%[1]s вычисляется по цифрам перед ним, но их нет",
	})
	FormatInvalidVariableName = define2[string, int]("format_invalid_variable_name", templates{
		en: "{$%[1]s} needs a name of 1 to %[2]d ASCII letters, digits, _ or -, as in {$dept} or {$dept|GEN}; a length goes in vars",
		zh: "{$%[1]s} 的变量名须由 1 到 %[2]d 个英文字母、数字、_ 或 - 组成，例如 {$dept} 或 {$dept|GEN}；长度请在“变量”中设置",
		ru: "имя в {$%[1]s} должно состоять из латинских букв, цифр, _ или - (от 1 до %[2]d), например {$dept} или {$dept|GEN}; длина задаётся в разделе «Переменные»",
	})
	FormatRepeatedVariable = define1[string]("format_repeated_variable", templates{
		en: "the variable %[1]s is printed twice; give the second a name of its own",
		zh: "变量 %[1]s 出现了两次；请为第二个另取名字",
		ru: "переменная %[1]s печатается дважды; дайте второй другое имя",
	})
	FormatInvalidDefault = define2[string, Message]("format_invalid_default", templates{
		en: "the default of %[1]s does not fit: %[2]s",
		zh: "变量 %[1]s 的默认值无效：%[2]s",
		ru: "значение по умолчанию переменной %[1]s не подходит: %[2]s",
	})
	FormatDefaultNotNormalized = define1[string]("format_default_not_normalized", templates{
		en: "the default of %[1]s has not been normalized",
		zh: "变量 %[1]s 的默认值尚未规范化",
		ru: "значение по умолчанию переменной %[1]s не нормализовано",
	})
	FormatMinuteForMonth = define0("format_minute_for_month", templates{
		en: "mm prints the minute; for the month use MM; if the minute is meant, set reset",
		zh: "mm 表示分钟，月份请用 MM；如果确实要用分钟，请指定重置规则",
		ru: "mm печатает минуты, для месяца нужно MM; если нужны именно минуты, задайте сброс счёта явно",
	})
)

// Hints that follow a syntax error.
var (
	MessageWithHint = define2[Message, Message]("message_with_hint", templates{
		en: "%[1]s; %[2]s",
		zh: "%[1]s；%[2]s",
		ru: "%[1]s; %[2]s",
	})
	HintUseToken = define1[string]("hint_use_token", templates{
		en: "use %[1]s",
		zh: "请使用 %[1]s",
		ru: "используйте %[1]s",
	})
	HintReplaceToken = define2[string, string]("hint_replace_token", templates{
		en: "for %[1]s use %[2]s",
		zh: "请把 %[1]s 写成 %[2]s",
		ru: "вместо %[1]s используйте %[2]s",
	})
	HintVariable = define1[string]("hint_variable", templates{
		en: "for a caller's variable write {$%[1]s}, and to print braces write {{ and }}",
		zh: "调用方传入的变量请写成 {$%[1]s}；要输出花括号请写 {{ 和 }}",
		ru: "переменная записывается как {$%[1]s}, а чтобы напечатать скобки, напишите {{ и }}",
	})
	HintTokenList = define2[string, string]("hint_token_list", templates{
		en: "the tokens are %[1]s and runs of %[2]s",
		zh: "可用的占位符有 %[1]s，以及 %[2]s 的组合",
		ru: "допустимые элементы: %[1]s, а также сочетания %[2]s",
	})
	HintDoubledBraces = define0("hint_doubled_braces", templates{
		en: "doubled braces print a brace, so write tokens with single ones",
		zh: "双花括号会原样输出花括号，占位符请用单个花括号",
		ru: "двойные скобки печатают скобку, поэтому элементы пишутся в одинарных",
	})
	HintDateInBraces = define0("hint_date_in_braces", templates{
		en: "dates go in braces too, as in {yyyyMMdd}",
		zh: "日期也要写在花括号里，例如 {yyyyMMdd}",
		ru: "дата тоже пишется в скобках, например {yyyyMMdd}",
	})
	FormatFullWidthToken = define2[string, string]("format_full_width_token", templates{
		en: "%[1]s has full-width characters, so it is not a token; switch the input method to half-width and write %[2]s",
		zh: "%[1]s 含有全角字符，不是有效的占位符；请把输入法切换为半角，写成 %[2]s",
		ru: "в %[1]s есть полноширинные символы, поэтому это не элемент формата; переключите раскладку и напишите %[2]s",
	})
)
