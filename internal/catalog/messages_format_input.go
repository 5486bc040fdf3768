package catalog

// Errors in a caller's text, variables and date.
var (
	TextInvalidUTF8 = define1[int]("text_invalid_utf8", templates{
		en: "character %[1]d is damaged; send the text as UTF-8",
		zh: "第 %[1]d 个字符已损坏；请使用 UTF-8 编码",
		ru: "символ в позиции %[1]d повреждён; передайте текст в UTF-8",
	})
	TextControlCharacter = define2[int, string]("text_control_character", templates{
		en: "character %[1]d is the control character %[2]s; remove it",
		zh: "第 %[1]d 个字符是控制字符 %[2]s，请删除",
		ru: "в позиции %[1]d стоит управляющий символ %[2]s; удалите его",
	})
	TextUnassignedCodePoint = define3[int, string, string]("text_unassigned_code_point", templates{
		en: "character %[1]d is %[2]s, which Unicode %[3]s does not assign; remove it",
		zh: "第 %[1]d 个字符 %[2]s 在 Unicode %[3]s 中未定义，请删除",
		ru: "символ %[2]s в позиции %[1]d не определён в Unicode %[3]s; удалите его",
	})
	OneCharacter = define0("one_character", templates{
		en: "1 character",
		zh: "1 个字符",
		ru: "1 символ",
	})
	CharacterCount = define1[int]("character_count", templates{
		en: "%[1]d characters",
		zh: "%[1]d 个字符",
		ru: "%[1]d симв.",
	})
	NoVariables = define0("no_variables", templates{
		en: "none",
		zh: "无",
		ru: "нет",
	})
	VariableInvalidName = define2[string, int]("variable_invalid_name", templates{
		en: "%.80[1]q is not a variable's name, which has 1 to %[2]d ASCII letters, digits, _ or -",
		zh: "%.80[1]q 不是有效的变量名；变量名由 1 到 %[2]d 个英文字母、数字、_ 或 - 组成",
		ru: "%.80[1]q не может быть именем переменной: оно состоит из латинских букв, цифр, _ или - (от 1 до %[2]d)",
	})
	VariableTooManyBytes = define2[int, int]("variable_too_many_bytes", templates{
		en: "the value has %[1]d bytes; the limit is %[2]d",
		zh: "变量值有 %[1]d 字节，最多允许 %[2]d 字节",
		ru: "размер значения в байтах — %[1]d; допустимо не более %[2]d",
	})
	VariableUnknown = define2[string, Message]("variable_unknown", templates{
		en: "%[1]s is not a variable of the format, which has %[2]s",
		zh: "格式中没有变量 %[1]s；现有变量：%[2]s",
		ru: "в формате нет переменной %[1]s; его переменные: %[2]s",
	})
	VariableMissing = define1[string]("variable_missing", templates{
		en: "the format prints the variable %[1]s, so the call must give it a value",
		zh: "格式中含有变量 %[1]s，请提供它的值",
		ru: "формат печатает переменную %[1]s, поэтому нужно указать её значение",
	})
	VariableContainsSeparator = define3[string, string, string]("variable_contains_separator", templates{
		en: `"%[1]s" holds "%[2]s", which marks where %[3]s begins in the number; use another character`,
		zh: "“%[1]s”含有“%[2]s”，而该字符用于标记 %[3]s 在编号中的起点；请改用其他字符",
		ru: "«%[1]s» содержит «%[2]s», а этот символ отмечает начало переменной %[3]s в номере; используйте другой",
	})
	VariableOutsideCharset = define2[string, Message]("variable_outside_charset", templates{
		en: `"%[1]s" holds a character outside the charset %[2]s`,
		zh: "“%[1]s”含有不属于“%[2]s”的字符",
		ru: "«%[1]s» содержит символ не из набора «%[2]s»",
	})
	VariableWrongLength = define2[string, Message]("variable_wrong_length", templates{
		en: `"%[1]s" must have exactly %[2]s`,
		zh: "“%[1]s”必须正好是 %[2]s",
		ru: "длина «%[1]s» должна быть ровно %[2]s",
	})
	VariableTooLong = define2[string, Message]("variable_too_long", templates{
		en: `"%[1]s" must have at most %[2]s`,
		zh: "“%[1]s”最多只能有 %[2]s",
		ru: "длина «%[1]s» должна быть не больше %[2]s",
	})
	DayInvalid = define1[string]("day_invalid", templates{
		en: "%.40[1]q is not a date such as 2024-03-15",
		zh: "%.40[1]q 不是有效的日期，应写成 2024-03-15 这样的形式",
		ru: "%.40[1]q не является датой вида 2024-03-15",
	})
	DayBefore1970 = define1[string]("day_before1970", templates{
		en: "%[1]s lies before 1970; leave the date out to use today's",
		zh: "%[1]s 早于 1970 年；不填日期则使用今天",
		ru: "дата %[1]s раньше 1970 года; чтобы взять сегодняшнюю, не указывайте дату",
	})
	DateOutsideFormatRange = define2[string, string]("date_outside_format_range", templates{
		en: "this format takes dates from %[1]s to %[2]s",
		zh: "此格式只接受 %[1]s 至 %[2]s 的日期",
		ru: "этот формат принимает даты с %[1]s по %[2]s",
	})
	DateOutsideCentury = define2[string, string]("date_outside_century", templates{
		en: "this format takes dates from %[1]s to %[2]s, since it prints a year in two digits",
		zh: "此格式的年份只有两位，因此只接受 %[1]s 至 %[2]s 的日期",
		ru: "этот формат печатает год двумя цифрами, поэтому принимает даты с %[1]s по %[2]s",
	})
	PrintedVariablesTooLong = define2[Message, int]("printed_variables_too_long", templates{
		en: "the number would have %[1]s, and max_length is %[2]d; shorten a variable or raise max_length",
		zh: "编号将有 %[1]s，而编号最大字符数为 %[2]d；请缩短变量或调高该限制",
		ru: "длина номера была бы %[1]s, а наибольшая длина — %[2]d; сократите переменную или увеличьте наибольшую длину",
	})
	PrintedNumberTooLong = define2[Message, int]("printed_number_too_long", templates{
		en: "the number would have %[1]s, and max_length is %[2]d; raise it or shorten the format",
		zh: "编号将有 %[1]s，而编号最大字符数为 %[2]d；请调高该限制或缩短格式",
		ru: "длина номера была бы %[1]s, а наибольшая длина — %[2]d; увеличьте её или сократите формат",
	})
)

// Reasons why a number does not match a format.
var (
	ReadNumberTooLong = define2[Message, int]("read_number_too_long", templates{
		en: "the number has %[1]s, and max_length is %[2]d",
		zh: "该编号有 %[1]s，而编号最大字符数为 %[2]d",
		ru: "длина номера — %[1]s, а наибольшая длина — %[2]d",
	})
	ReadMismatch = define3[string, string, Message]("read_mismatch", templates{
		en: `"%[1]s" does not fit %[2]s: %[3]s`,
		zh: "“%[1]s”不符合格式 %[2]s：%[3]s",
		ru: "«%[1]s» не соответствует формату %[2]s: %[3]s",
	})
	ReadAtCharacter = define1[int]("read_at_character", templates{
		en: "at character %[1]d",
		zh: "第 %[1]d 个字符处",
		ru: "в позиции %[1]d",
	})
	ReadAtEnd = define0("read_at_end", templates{
		en: "at its end",
		zh: "末尾",
		ru: "в конце",
	})
	ReadStepLimitExceeded = define0("read_step_limit_exceeded", templates{
		en: "there are too many ways to try; separate the format's variables",
		zh: "可能的拆分方式太多；请在格式的变量之间加分隔符",
		ru: "слишком много вариантов разбора; разделите переменные в формате",
	})
	ReadInvalidDate = define0("read_invalid_date", templates{
		en: "no date is printed like that",
		zh: "不存在这样的日期",
		ru: "такой даты не существует",
	})
	ReadWrongCheckDigit = define1[Message]("read_wrong_check_digit", templates{
		en: "the check digit %[1]s is wrong, so the number is mistyped",
		zh: "%[1]s的校验位不正确，编号可能输错了",
		ru: "контрольный знак %[1]s неверен: в номере опечатка",
	})
	ReadAboveMax = define2[Message, int64]("read_above_max", templates{
		en: "the value %[1]s is above the max of %[2]d",
		zh: "%[1]s的值超过上限 %[2]d",
		ru: "значение %[1]s больше максимума %[2]d",
	})
	ReadExcessPadding = define2[Message, string]("read_excess_padding", templates{
		en: "the value %[1]s has more leading zeros than %[2]s prints",
		zh: "%[1]s的值的前导零多于 %[2]s 会输出的个数",
		ru: "у значения %[1]s больше ведущих нулей, чем печатает %[2]s",
	})
	ReadTrailingText = define1[int]("read_trailing_text", templates{
		en: "it should end before character %[1]d",
		zh: "编号应在第 %[1]d 个字符之前结束",
		ru: "номер должен закончиться перед позицией %[1]d",
	})
	ReadExpectedLiteral = define2[string, Message]("read_expected_literal", templates{
		en: `expected "%[1]s" %[2]s`,
		zh: "%[2]s应为“%[1]s”",
		ru: "%[2]s ожидается «%[1]s»",
	})
	ReadExpectedToken = define2[string, Message]("read_expected_token", templates{
		en: "expected %[1]s %[2]s",
		zh: "%[2]s应为 %[1]s",
		ru: "%[2]s ожидается %[1]s",
	})
)

// Warnings about a counter that still issues numbers.
var (
	WarningWidthExceeded = define2[int64, string]("warning_width_exceeded", templates{
		en: "the value %[1]d has outgrown %[2]s, so numbers are longer now and no longer sort as text",
		zh: "值 %[1]d 已超出 %[2]s 的位数，编号变长，按文本排序将不再正确",
		ru: "значение %[1]d не помещается в %[2]s: номера стали длиннее и больше не сортируются как текст",
	})
	WarningPastMax = define2[int64, int64]("warning_past_max", templates{
		en: "the value %[1]d is past the max of %[2]d",
		zh: "值 %[1]d 已超过上限 %[2]d",
		ru: "значение %[1]d превысило максимум %[2]d",
	})
	WarningNearMax = define2[int64, int64]("warning_near_max", templates{
		en: "the value %[1]d is near the max of %[2]d",
		zh: "值 %[1]d 已接近上限 %[2]d",
		ru: "значение %[1]d близко к максимуму %[2]d",
	})
	WarningRandomNearlyExhausted = define3[int64, int64, string]("warning_random_nearly_exhausted", templates{
		en: "%[1]d of the %[2]d texts of %[3]s are used; widen it",
		zh: "%[3]s 的 %[2]d 个编号已用掉 %[1]d 个；请增加位数",
		ru: "использовано %[1]d из %[2]d вариантов %[3]s; увеличьте ширину",
	})
)
