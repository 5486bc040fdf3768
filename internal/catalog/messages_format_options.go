package catalog

// Errors in alphabets, masks and check tokens.
var (
	AlphabetUnused = define0("alphabet_unused", templates{
		en: "alphabet is set, but the format has no {seq:N:custom} or {random:N:custom} that uses it",
		zh: "已设置自定义字符集，但格式中没有使用它的 {seq:N:custom} 或 {random:N:custom}",
		ru: "задан свой алфавит, но в формате нет {seq:N:custom} или {random:N:custom}, которые его используют",
	})
	AlphabetInvalid = define1[string]("alphabet_invalid", templates{
		en: "%[1]s needs the field alphabet: 2 to 64 different ASCII letters, digits, _ or -, of which the first is zero",
		zh: "%[1]s 需要自定义字符集：2 到 64 个互不相同的英文字母、数字、_ 或 -，第一个字符表示零",
		ru: "для %[1]s нужен свой алфавит: от 2 до 64 разных латинских букв, цифр, _ или -; первый символ обозначает ноль",
	})
	AlphabetRepeatsCharacter = define1[string]("alphabet_repeats_character", templates{
		en: "alphabet has the character %[1]q twice, so two values would print the same text",
		zh: "自定义字符集中 %[1]q 出现了两次，两个不同的值会得到相同的编号",
		ru: "символ %[1]q встречается в алфавите дважды, поэтому два значения дали бы один номер",
	})
	MaskTooLarge = define2[string, int]("mask_too_large", templates{
		en: "%[1]s is too large: a mask has at most %[2]d characters and 2^63 - 1 values",
		zh: "%[1]s 太大：掩码最多 %[2]d 个字符、2^63 - 1 个值",
		ru: "маска %[1]s слишком велика: допустимо символов — %[2]d, значений — 2^63 - 1",
	})
	MaskMisplacedOne = define1[string]("mask_misplaced_one", templates{
		en: "in %[1]s, 1 may only end a run of digits, as in {seq:AA001}; to begin at another number, set start",
		zh: "%[1]s 中的 1 只能位于一串数字的末尾，例如 {seq:AA001}；要从其他编号开始，请设置起始值",
		ru: "в %[1]s цифра 1 может стоять только в конце группы цифр, как в {seq:AA001}; чтобы начать с другого номера, задайте первое значение",
	})
	MaskValueOutOfRange = define4[string, int64, int64, int64]("mask_value_out_of_range", templates{
		en: "%[1]s prints the values %[2]d to %[3]d, which do not include %[4]d",
		zh: "%[1]s 只能表示 %[2]d 到 %[3]d 的值，不包括 %[4]d",
		ru: "%[1]s печатает значения от %[2]d до %[3]d; %[4]d в них не входит",
	})
	MaskExhausted = define4[string, int64, int64, int64]("mask_exhausted", templates{
		en: "sequence %[1]q is exhausted: last=%[2]d, max=%[3]d, count=%[4]d; add a letter or a digit to the mask, or raise max if it is set",
		zh: "序列“%[1]s”已用尽：当前值 %[2]d，上限 %[3]d，请求数量 %[4]d；请在掩码中增加一位，或调高已设置的上限",
		ru: "нумератор «%[1]s» исчерпан: последнее значение — %[2]d, максимум — %[3]d, запрошено — %[4]d; добавьте в маску знак или увеличьте заданный максимум",
	})
	FormatRepeatedToken = define1[string]("format_repeated_token", templates{
		en: "the format has %[1]s twice; keep one",
		zh: "格式中 %[1]s 出现了两次，只能保留一个",
		ru: "%[1]s встречается в формате дважды; оставьте один",
	})
	FormatCheckWithoutSuffix = define1[string]("format_check_without_suffix", templates{
		en: "%[1]s covers the characters printed after it, and there are none; write RF{check:rf}{seq}",
		zh: "%[1]s 校验它后面的字符，但后面没有字符；请写成 RF{check:rf}{seq}",
		ru: "%[1]s вычисляется по символам после него, но их нет; напишите RF{check:rf}{seq}",
	})
	HintUseOneOf = define1[string]("hint_use_one_of", templates{
		en: "use one of %[1]s",
		zh: "请使用以下之一：%[1]s",
		ru: "используйте одно из: %[1]s",
	})
	HintCustomAlphabet = define1[string]("hint_custom_alphabet", templates{
		en: "for other characters, write %[1]s and list them in the field alphabet",
		zh: "如需其他字符，请写成 %[1]s 并在自定义字符集中列出",
		ru: "для других символов напишите %[1]s и перечислите их в своём алфавите",
	})
	AdvicePadDate = define0("advice_pad_date", templates{
		en: "A date part without padding varies in length: put a separator after it, or print {MM} and {dd}",
		zh: "不补零的日期长度不固定：请在其后加分隔符，或改用 {MM} 和 {dd}",
		ru: "Длина части даты без ведущего нуля меняется: поставьте после неё разделитель или печатайте {MM} и {dd}",
	})
)

// Errors in the calendar fields.
var (
	SpecInvalidFiscalDay = define2[int, int]("spec_invalid_fiscal_day", templates{
		en: "fiscal_start_day is %[1]d; in that month it must be from 1 to %[2]d",
		zh: "财年起始日为 %[1]d，该月须在 1 到 %[2]d 之间",
		ru: "первый день финансового года — %[1]d, а в этом месяце он должен быть от 1 до %[2]d",
	})
	SpecInvalidDayStart = define1[string]("spec_invalid_day_start", templates{
		en: "day_start is %.40[1]q; use a time from 00:00 to 23:59, such as 04:00",
		zh: "每日起始时间 %.40[1]q 无效；请填写 00:00 到 23:59 之间的时间，例如 04:00",
		ru: "начало суток %.40[1]q не подходит; укажите время от 00:00 до 23:59, например 04:00",
	})
	SpecFieldFiscalStartDay = define0("spec_field_fiscal_start_day", templates{
		en: "fiscal_start_day",
		zh: "财年起始日",
		ru: "«Первый день финансового года»",
	})
)

// Errors in a variable's list of allowed values.
var (
	ValuesLimitExceeded = define2[int, int]("values_limit_exceeded", templates{
		en: "values exceeds a limit: %[1]d values for one variable, and %[2]d characters for all variables",
		zh: "可选值超出限制：每个变量最多 %[1]d 个，所有变量合计最多 %[2]d 个字符",
		ru: "слишком много допустимых значений: не более %[1]d на переменную и не более %[2]d символов на все переменные",
	})
	ValuesIncludeEmpty = define1[string]("values_include_empty", templates{
		en: "values has an empty value; to make the variable optional, write {$%[1]s|}",
		zh: "可选值中有空值；若变量可以不填，请写成 {$%[1]s|}",
		ru: "среди допустимых значений есть пустое; чтобы переменная была необязательной, напишите {$%[1]s|}",
	})
	ValuesIncludeDuplicate = define1[string]("values_include_duplicate", templates{
		en: "values has %[1]q twice",
		zh: "可选值中 %[1]q 出现了两次",
		ru: "значение %[1]q указано дважды",
	})
	VariableNotListed = define3[string, string, string]("variable_not_listed", templates{
		en: "%[1]q is not an allowed value of %[2]s; use one of %[3]s",
		zh: "%[1]q 不是变量 %[2]s 的可选值；请使用以下之一：%[3]s",
		ru: "%[1]q не входит в допустимые значения переменной %[2]s; используйте одно из: %[3]s",
	})
)

// Errors in a definition with granted ranges, or after a restart.
var (
	RangeTokenWithoutRanges = define0("range_token_without_ranges", templates{
		en: "{range} prints the label of a granted range, so it needs ranges: true",
		zh: "{range} 输出号段的标签，因此须开启“按号段发号”",
		ru: "{range} печатает метку диапазона, поэтому нужно включить выдачу из диапазонов",
	})
	RangesNeedSeq = define1[string]("ranges_need_seq", templates{
		en: "ranges: true needs {seq} in place of %[1]s",
		zh: "按号段发号须使用 {seq}，不能使用 %[1]s",
		ru: "для выдачи из диапазонов нужен {seq}, а не %[1]s",
	})
	RangesExcludeField = define1[Message]("ranges_exclude_field", templates{
		en: "ranges: true issues each granted value once and in order, so leave %[1]s at its default",
		zh: "按号段发号时每个值按顺序只发一次，请将%[1]s保持默认",
		ru: "из диапазонов каждое значение выдаётся один раз и по порядку, поэтому оставьте поле %[1]s по умолчанию",
	})
	EditRangeTokenFixed = define0("edit_range_token_fixed", templates{
		en: "{range} cannot be added or removed once the sequence has a range or has issued numbers",
		zh: "序列已有号段或已发号后，不能再增删 {range}",
		ru: "когда у нумератора есть диапазон или выданные номера, {range} нельзя добавить или убрать",
	})
	SpecFieldRanges = define0("spec_field_ranges", templates{
		en: "ranges",
		zh: "“按号段发号”",
		ru: "«Выдача из диапазонов»",
	})
	SpecFieldReset = define0("spec_field_reset", templates{
		en: "reset",
		zh: "重置规则",
		ru: "«Сброс счёта»",
	})
	SpecFieldAllowRepeats = define0("spec_field_allow_repeats", templates{
		en: "allow_repeats",
		zh: "“允许编号重复”",
		ru: "«Разрешить повторы номеров»",
	})
	HintRestart = define0("hint_restart", templates{
		en: "to change it, save a format with another prefix and restart=true, which starts new counters",
		zh: "如需修改，请换一个前缀并选择重新计数",
		ru: "чтобы изменить его, задайте формату другой префикс и перезапустите счётчики",
	})
	AdviceAfterRestart = define1[Message]("advice_after_restart", templates{
		en: "Restarted counters must share no number with an earlier format. %[1]s",
		zh: "重新计数后的编号不能与任何旧格式的编号相同。%[1]s",
		ru: "После перезапуска счётчиков номера не должны совпадать с номерами прежних форматов. %[1]s",
	})
)
