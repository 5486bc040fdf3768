package catalog

// Errors in the fields of a definition that decide what it prints.
var (
	SpecUnknownName = define2[string, string]("spec_unknown_name", templates{
		en: "%.40[1]q is not one of %[2]s",
		zh: "%.40[1]q 无效；可选值有 %[2]s",
		ru: "%.40[1]q не подходит; допустимы: %[2]s",
	})
	SpecInvalidFiscalMonth = define1[int]("spec_invalid_fiscal_month", templates{
		en: "%[1]d is not a month from 1 to 12",
		zh: "财年起始月 %[1]d 无效，须在 1 到 12 之间",
		ru: "первый месяц финансового года должен быть от 1 до 12, а не %[1]d",
	})
	SpecNegativeStart = define1[int64]("spec_negative_start", templates{
		en: "start is %[1]d; it cannot be negative",
		zh: "起始值为 %[1]d，不能是负数",
		ru: "первое значение равно %[1]d, но оно не может быть отрицательным",
	})
	SpecInvalidStep = define1[int64]("spec_invalid_step", templates{
		en: "step is %[1]d; it must be at least 1",
		zh: "步长为 %[1]d，至少应为 1",
		ru: "шаг равен %[1]d, но он должен быть не меньше 1",
	})
	SpecMaxBelowStart = define2[int64, int64]("spec_max_below_start", templates{
		en: "max is %[1]d, below the start of %[2]d",
		zh: "上限 %[1]d 小于起始值 %[2]d",
		ru: "максимум %[1]d меньше первого значения %[2]d",
	})
	SpecWrapWithoutRepeats = define0("spec_wrap_without_repeats", templates{
		en: "wrap issues the same numbers again, so it needs allow_repeats",
		zh: "“回到起始值”会再次发出相同的编号，因此须开启“允许编号重复”",
		ru: "возврат к первому значению выдаёт те же номера снова, поэтому нужно разрешить повторы номеров",
	})
	SpecWrapWithoutMax = define0("spec_wrap_without_max", templates{
		en: "wrap needs a max to wrap at",
		zh: "“回到起始值”须设置上限",
		ru: "для возврата к первому значению нужен максимум",
	})
	SpecFieldNotApplicable = define2[string, Message]("spec_field_not_applicable", templates{
		en: "%[1]s takes no %[2]s; leave it out",
		zh: "%[1]s 不能设置%[2]s，请留空",
		ru: "для %[1]s не задаётся поле %[2]s; оставьте его пустым",
	})
	SpecInvalidMaxLength = define2[int, int]("spec_invalid_max_length", templates{
		en: "max_length is %[1]d; it lies between 1 and %[2]d",
		zh: "编号最大字符数为 %[1]d，须在 1 到 %[2]d 之间",
		ru: "наибольшая длина номера равна %[1]d, но должна быть от 1 до %[2]d",
	})
	SpecShortestNumberTooLong = define2[Message, int]("spec_shortest_number_too_long", templates{
		en: "the shortest number of this format has %[1]s, and max_length is %[2]d",
		zh: "此格式最短的编号有 %[1]s，而编号最大字符数为 %[2]d",
		ru: "длина самого короткого номера этого формата — %[1]s, а наибольшая длина номера — %[2]d",
	})
	SpecUnknownVariable = define2[string, Message]("spec_unknown_variable", templates{
		en: "%.80[1]q is not a variable of the format, which has %[2]s",
		zh: "格式中没有变量 %.80[1]q；现有变量：%[2]s",
		ru: "в формате нет переменной %.80[1]q; его переменные: %[2]s",
	})
	HintUseScope = define0("hint_use_scope", templates{
		en: "to count by something that is not printed, use scoped",
		zh: "若要按不出现在编号中的内容分别计数，请使用“按作用域分别计数”",
		ru: "для отдельного счёта по тому, что не печатается, включите отдельный счёт в каждой области",
	})
	SpecUnknownCharset = define2[string, string]("spec_unknown_charset", templates{
		en: "the charset %.40[1]q is not one of %[2]s",
		zh: "字符类型 %.40[1]q 无效；可选值有 %[2]s",
		ru: "набор символов %.40[1]q не подходит; допустимы: %[2]s",
	})
	SpecInvalidVariableLength = define1[int]("spec_invalid_variable_length", templates{
		en: "a length lies between 1 and %[1]d",
		zh: "长度须在 1 到 %[1]d 之间",
		ru: "длина должна быть от 1 до %[1]d",
	})
	SpecTwoVariableLengths = define0("spec_two_variable_lengths", templates{
		en: "give length or max_length, not both",
		zh: "固定长度和最大长度只能设置一个",
		ru: "задайте либо точную длину, либо максимальную",
	})
)

// Names of a definition's fields, for use in other messages.
var (
	SpecFieldStart = define0("spec_field_start", templates{
		en: "start",
		zh: "起始值",
		ru: "«Первое значение»",
	})
	SpecFieldStep = define0("spec_field_step", templates{
		en: "step",
		zh: "步长",
		ru: "«Шаг»",
	})
	SpecFieldMax = define0("spec_field_max", templates{
		en: "max",
		zh: "上限",
		ru: "«Максимум»",
	})
	SpecFieldOverflow = define0("spec_field_overflow", templates{
		en: "overflow",
		zh: "“超过上限时”",
		ru: "«После максимума»",
	})
	SpecFieldPer = define0("spec_field_per", templates{
		en: "per",
		zh: "分别计数的变量",
		ru: "«Отдельный счёт по»",
	})
	SpecFieldWeekStart = define0("spec_field_week_start", templates{
		en: "week_start",
		zh: "每周起始日",
		ru: "«Первый день недели»",
	})
	SpecFieldFiscalStartMonth = define0("spec_field_fiscal_start_month", templates{
		en: "fiscal_start_month",
		zh: "财年起始月",
		ru: "«Первый месяц финансового года»",
	})
)

// Edits that a used sequence does not accept.
var (
	EditRepeatsFixed = define0("edit_repeats_fixed", templates{
		en: "allow_repeats is fixed at creation; make a new sequence for that",
		zh: "“允许编号重复”在创建后不能更改；请新建一个序列",
		ru: "разрешение повторов задаётся при создании; создайте новый нумератор",
	})
	EditFieldFixed = define2[Message, Message]("edit_field_fixed", templates{
		en: "%[1]s cannot change once numbers are issued; it was %[2]s",
		zh: "发号后不能再修改%[1]s；原值为 %[2]s",
		ru: "после выдачи номеров поле %[1]s менять нельзя; прежнее значение: %[2]s",
	})
	EditRandomBodyFixed = define2[string, string]("edit_random_body_fixed", templates{
		en: "once numbers are issued, %[1]s can only stay or widen, not become %[2]s",
		zh: "发号后 %[1]s 只能保持不变或加长，不能改为 %[2]s",
		ru: "после выдачи номеров %[1]s можно только оставить или удлинить, но не заменить на %[2]s",
	})
	EditRandomResetFixed = define2[string, Message]("edit_random_reset_fixed", templates{
		en: "with %[1]s, reset cannot change once numbers are issued; set it to %[2]s",
		zh: "使用 %[1]s 时，发号后不能再修改重置规则；请设为“%[2]s”",
		ru: "с %[1]s после выдачи номеров сброс счёта менять нельзя; задайте «%[2]s»",
	})
)
