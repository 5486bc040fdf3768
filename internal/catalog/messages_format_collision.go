package catalog

// Results of the collision analysis.
var (
	CollisionExample = define4[string, Message, Message, Message]("collision_example", templates{
		en: `two requests would print "%[1]s": (1) %[2]s; (2) %[3]s. %[4]s`,
		zh: "两次取号会得到同一个编号“%[1]s”：(1) %[2]s；(2) %[3]s。%[4]s",
		ru: "две выдачи напечатали бы один номер «%[1]s»: (1) %[2]s; (2) %[3]s. %[4]s",
	})
	CollisionInNamespace = define3[string, string, Message]("collision_in_namespace", templates{
		en: "in namespace %[1]q, against sequence %[2]q: %[3]s",
		zh: "在命名空间“%[1]s”中与序列“%[2]s”冲突：%[3]s",
		ru: "в пространстве имён «%[1]s» конфликт с нумератором «%[2]s»: %[3]s",
	})
	CollisionPeriodNotPrinted = define1[Message]("collision_period_not_printed", templates{
		en: "the printed date does not identify the period. %[1]s",
		zh: "编号中的日期不能确定周期。%[1]s",
		ru: "по дате в номере нельзя определить период. %[1]s",
	})
	CollisionUnproven = define1[Message]("collision_unproven", templates{
		en: "the analysis cannot show %[1]s; separate the parts with literals, or give the variables a length and a charset in vars",
		zh: "无法证明%[1]s；请用固定文字分隔各部分，或为变量设置长度和字符类型",
		ru: "не удаётся доказать, %[1]s; разделите части постоянным текстом или задайте переменным длину и набор символов",
	})
	CollisionWorkLimitExceeded = define1[Message]("collision_work_limit_exceeded", templates{
		en: "the analysis cannot show %[1]s within its bound on work; separate the parts with literals, or give the variables a length and a charset in vars",
		zh: "在计算量限制内无法证明%[1]s；请用固定文字分隔各部分，或为变量设置长度和字符类型",
		ru: "в пределах лимита вычислений не удаётся доказать, %[1]s; разделите части постоянным текстом или задайте переменным длину и набор символов",
	})
	CollisionClaimUnambiguous = define1[string]("collision_claim_unambiguous", templates{
		en: "that each number of %[1]s reads back in one way only",
		zh: "格式 %[1]s 的每个编号只有一种解读",
		ru: "что каждый номер формата %[1]s читается однозначно",
	})
	CollisionClaimEditSafe = define2[string, string]("collision_claim_edit_safe", templates{
		en: "that %[1]s repeats no number of the earlier format %[2]s",
		zh: "格式 %[1]s 不会重复旧格式 %[2]s 的编号",
		ru: "что формат %[1]s не повторяет номера прежнего формата %[2]s",
	})
	CollisionClaimDisjoint = define2[string, string]("collision_claim_disjoint", templates{
		en: "that %[1]s shares no number with %[2]s",
		zh: "格式 %[1]s 与 %[2]s 没有相同的编号",
		ru: "что у форматов %[1]s и %[2]s нет общих номеров",
	})
)

// The two requests of an example.
var (
	ExampleValue = define1[int64]("example_value", templates{
		en: "the value %[1]d",
		zh: "值 %[1]d",
		ru: "значение %[1]d",
	})
	ExampleRandomValue = define2[string, string]("example_random_value", templates{
		en: "the value that %[1]s prints as %[2]s",
		zh: "被 %[1]s 输出为 %[2]s 的值",
		ru: "значение, которое %[1]s печатает как %[2]s",
	})
	ExampleOnDate = define2[Message, string]("example_on_date", templates{
		en: "%[1]s on %[2]s",
		zh: "%[1]s，日期 %[2]s",
		ru: "%[1]s, дата %[2]s",
	})
	ExampleAtTime = define2[Message, string]("example_at_time", templates{
		en: "%[1]s at %[2]s",
		zh: "%[1]s，时间 %[2]s",
		ru: "%[1]s, время %[2]s",
	})
	ExampleWithVariables = define2[Message, string]("example_with_variables", templates{
		en: "%[1]s with %[2]s",
		zh: "%[1]s，变量 %[2]s",
		ru: "%[1]s, переменные: %[2]s",
	})
	ExampleUnderEarlierFormat = define2[string, Message]("example_under_earlier_format", templates{
		en: "under the earlier format %[1]s, %[2]s",
		zh: "按旧格式 %[1]s，%[2]s",
		ru: "в прежнем формате %[1]s — %[2]s",
	})
	ExampleUnderNewFormat = define1[Message]("example_under_new_format", templates{
		en: "under this one, %[1]s",
		zh: "按新格式，%[1]s",
		ru: "в новом формате — %[1]s",
	})
	ExampleUnderFormat = define2[string, Message]("example_under_format", templates{
		en: "under %[1]s, %[2]s",
		zh: "按格式 %[1]s，%[2]s",
		ru: "в формате %[1]s — %[2]s",
	})
)

// Advice that follows a collision.
var (
	AdviceChangeSuffix = define0("advice_change_suffix", templates{
		en: "A leading variable can hold any prefix, so set this format apart by a suffix or another separator",
		zh: "开头的变量可以包含任何前缀，请用后缀或其他分隔符区分此格式",
		ru: "Переменная в начале может содержать любой префикс, поэтому отличите этот формат суффиксом или другим разделителем",
	})
	AdviceChangeAffix = define0("advice_change_affix", templates{
		en: "Set this format apart by a prefix, suffix or separator that the other cannot print",
		zh: "请用另一个格式不会输出的前缀、后缀或分隔符区分此格式",
		ru: "Отличите этот формат префиксом, суффиксом или разделителем, которого не бывает в другом",
	})
	AdviceAddSeparator = define0("advice_add_separator", templates{
		en: "Put a separator between the parts that vary in length, or give the variables a length or a charset in vars",
		zh: "请在长度可变的部分之间加分隔符，或为变量设置长度或字符类型",
		ru: "Поставьте разделитель между частями переменной длины или задайте переменным длину или набор символов",
	})
	AdviceOrSetMax = define2[Message, string]("advice_or_set_max", templates{
		en: "%[1]s, or set a max that fits the width of %[2]s",
		zh: "%[1]s，或设置不超过 %[2]s 位数的上限",
		ru: "%[1]s, или задайте максимум, который помещается в %[2]s",
	})
	AdviceMinuteForMonth = define0("advice_minute_for_month", templates{
		en: "Note that mm prints the minute; for the month use MM",
		zh: "注意：mm 表示分钟，月份请用 MM",
		ru: "Учтите, что mm печатает минуты; для месяца нужно MM",
	})
	AdvicePrintPeriod = define2[Message, Message]("advice_print_period", templates{
		en: "The %[1]s reset needs its period in the number: print %[2]s, or reset less often",
		zh: "重置规则“%[1]s”要求编号能体现周期：请加入 %[2]s，或降低重置频率",
		ru: "При сбросе «%[1]s» период должен быть виден в номере: добавьте %[2]s или сбрасывайте счёт реже",
	})
	AdviceBothTokens = define2[string, string]("advice_both_tokens", templates{
		en: "%[1]s and %[2]s",
		zh: "%[1]s 和 %[2]s",
		ru: "%[1]s и %[2]s",
	})
	AdviceFullDateForSundayWeeks = define0("advice_full_date_for_sunday_weeks", templates{
		en: "{yyyyMMdd} (ISO weeks start on Monday)",
		zh: "{yyyyMMdd}（ISO 周从周一开始）",
		ru: "{yyyyMMdd} (недели ISO начинаются с понедельника)",
	})
)
