package catalog

// Errors of request validation. A Message parameter is a FieldLabel.
var (
	NameInvalid = define3[Message, string, int]("input.name_invalid", templates{
		en: "%[1]s %.140[2]q is not valid: use 1 to %[3]d ASCII letters, digits and . _ : -, starting with a letter or digit",
		zh: "%[1]s %.140[2]q 无效：请使用 1 到 %[3]d 个英文字母、数字或 . _ : -，并以字母或数字开头",
		ru: "%[1]s: значение %.140[2]q недопустимо; нужны латинские буквы, цифры и . _ : - (от 1 до %[3]d), в начале буква или цифра",
	})
	FieldTooLong = define3[Message, int, int]("input.field_too_long", templates{
		en: "%[1]s has %[2]d bytes; the limit is %[3]d",
		zh: "%[1]s长 %[2]d 字节，上限为 %[3]d",
		ru: "%[1]s: длина %[2]d байт при пределе %[3]d",
	})
	FieldNotUTF8 = define1[Message]("input.field_not_utf8", templates{
		en: "%[1]s is not UTF-8",
		zh: "%[1]s不是 UTF-8 文本",
		ru: "%[1]s: текст не в UTF-8",
	})
	FieldHasControlCharacter = define1[Message]("input.field_has_control_character", templates{
		en: "%[1]s holds a control character; remove it",
		zh: "%[1]s含有控制字符，请删除",
		ru: "%[1]s: есть управляющий символ; удалите его",
	})
	FieldRequired = define1[Message]("input.field_required", templates{
		en: "%[1]s is required",
		zh: "%[1]s不能为空",
		ru: "%[1]s: обязательное поле",
	})
	FieldNegative = define1[Message]("input.field_negative", templates{
		en: "%[1]s cannot be negative",
		zh: "%[1]s不能为负数",
		ru: "%[1]s: значение не может быть отрицательным",
	})
	FieldOutsideRange = define3[Message, int, int]("input.field_outside_range", templates{
		en: "%[1]s must lie between %[2]d and %[3]d",
		zh: "%[1]s必须在 %[2]d 到 %[3]d 之间",
		ru: "%[1]s: допустимы значения от %[2]d до %[3]d",
	})
	FieldNotOneOf = define2[Message, string]("input.field_not_one_of", templates{
		en: "%[1]s must be one of %[2]s",
		zh: "%[1]s必须是以下之一：%[2]s",
		ru: "%[1]s: допустимые значения — %[2]s",
	})
	FieldNotEither = define4[Message, string, string, string]("input.field_not_either", templates{
		en: "%[1]s is %.40[2]q; use %[3]s or %[4]s",
		zh: "%[1]s不能是 %.40[2]q；请使用 %[3]s 或 %[4]s",
		ru: "%[1]s: указано %.40[2]q; допустимо %[3]s или %[4]s",
	})
	FieldError = define2[Message, Message]("input.field_error", templates{
		en: "%[1]s: %[2]s",
		zh: "%[1]s：%[2]s",
		ru: "%[1]s: %[2]s",
	})
	ScopeHasOuterSpace = define1[string]("input.scope_has_outer_space", templates{
		en: "scope %[1]q starts or ends with a space; remove it",
		zh: "作用域 %[1]q 的开头或结尾有空格，请删除",
		ru: "область %[1]q начинается или заканчивается пробелом; удалите его",
	})
	TooManyVariables = define2[int, int]("input.too_many_variables", templates{
		en: "there are %[1]d variables; the limit is %[2]d",
		zh: "共有 %[1]d 个变量，上限为 %[2]d",
		ru: "переменных: %[1]d при пределе %[2]d",
	})
	DateMalformed = define2[Message, string]("input.date_malformed", templates{
		en: "%[1]s %.80[2]q is neither a date such as 2024-03-15 nor an instant such as 2024-03-15T09:30:00Z",
		zh: "%[1]s %.80[2]q 既不是日期（如 2024-03-15），也不是时间点（如 2024-03-15T09:30:00Z）",
		ru: "%[1]s: %.80[2]q — не дата вида 2024-03-15 и не момент времени вида 2024-03-15T09:30:00Z",
	})
	DateOutsideYears = define2[Message, string]("input.date_outside_years", templates{
		en: "%[1]s %[2]q lies outside the years 1970 to 9999",
		zh: "%[1]s %[2]q 不在 1970 至 9999 年之间",
		ru: "%[1]s: %[2]q выходит за пределы 1970–9999 годов",
	})
	CountOutsideRange = define2[int64, int]("input.count_outside_range", templates{
		en: "count is %[1]d; it must lie between 1 and %[2]d",
		zh: "数量为 %[1]d，必须在 1 到 %[2]d 之间",
		ru: "указано количество %[1]d; допустимо от 1 до %[2]d",
	})
	ListEmpty = define1[string]("input.list_empty", templates{
		en: "%[1]s must hold at least one reserve",
		zh: "%[1]s 至少要包含一次取号",
		ru: "в %[1]s должна быть хотя бы одна выдача",
	})
	ListTooLong = define3[int, string, int]("input.list_too_long", templates{
		en: "there are %[1]d %[2]s; the limit is %[3]d",
		zh: "%[2]s 共有 %[1]d 项，上限为 %[3]d",
		ru: "элементов в %[2]s: %[1]d при пределе %[3]d",
	})
	TotalCountTooLarge = define2[int64, int]("input.total_count_too_large", templates{
		en: "the call asks for %[1]d numbers; the limit is %[2]d",
		zh: "请求要取 %[1]d 个编号，上限为 %[2]d",
		ru: "запрошено номеров: %[1]d при пределе %[2]d",
	})
	ConfirmHasReserveFields = define0("input.confirm_has_reserve_fields", templates{
		en: "the confirm of a hold takes no count, vars or date: the hold has fixed them",
		zh: "确认预留时不能指定数量、变量或日期：它们在预留时已确定",
		ru: "при подтверждении брони не указывают количество, переменные и дату: они заданы бронью",
	})
	HoldTTLTooLong = define1[string]("input.hold_ttl_too_long", templates{
		en: "ttl may be %[1]s at most",
		zh: "预留时长最多为 %[1]s",
		ru: "срок брони не может превышать %[1]s",
	})
	PageTokenInvalid = define0("input.page_token_invalid", templates{
		en: "page_token must be the next_page_token of the page before",
		zh: "page_token 必须是上一页返回的 next_page_token",
		ru: "page_token должен совпадать с next_page_token предыдущей страницы",
	})
	LastOrNumberRequired = define0("input.last_or_number_required", templates{
		en: "give either last or number",
		zh: "“最后的值”和“编号”必须填写且只能填写一个",
		ru: "укажите либо последнее значение, либо номер",
	})
	RandomSequenceHasNoLast = define1[string]("input.random_sequence_has_no_last", templates{
		en: "the numbers of sequence %[1]q look random, so there is no place to continue after: import or claim each one",
		zh: "序列 %[1]q 的编号是随机的，无法从某个值继续：请逐个导入或占号",
		ru: "номера нумератора %[1]q случайные, продолжить с какого-то значения нельзя: импортируйте или займите каждый",
	})
	NumberHasOwnVariables = define0("input.number_has_own_variables", templates{
		en: "a number holds its own variables: leave out vars",
		zh: "编号本身已包含变量，请不要再填写变量",
		ru: "номер уже содержит переменные: не указывайте их отдельно",
	})
	ThroughInvalid = define0("input.through_invalid", templates{
		en: "through must be the last date to close, such as 2024-03-31, in 1970 or later",
		zh: "请填写要关闭的最后一天，例如 2024-03-31，不得早于 1970 年",
		ru: "укажите последнюю закрываемую дату, например 2024-03-31, не раньше 1970 года",
	})
	ImportReferenceRepeated = define2[string, string]("input.import_reference_repeated", templates{
		en: "the reference %.80[1]q belongs to %[2]s; a reference names one document",
		zh: "业务单号 %.80[1]q 已属于 %[2]s；一个业务单号只对应一张单据",
		ru: "ID документа %.80[1]q относится к номеру %[2]s; один ID обозначает один документ",
	})
	GossipAddressInvalid = define0("input.gossip_address_invalid", templates{
		en: "gossip must be the other node's gossip address, such as 10.0.0.2:7402",
		zh: "请填写另一个节点的 gossip 地址，例如 10.0.0.2:7402",
		ru: "укажите gossip-адрес другого узла, например 10.0.0.2:7402",
	})
	TimezoneUnknown = define1[string]("input.timezone_unknown", templates{
		en: "timezone: unknown time zone %.200[1]q; use an IANA name such as Europe/Berlin or UTC",
		zh: "未知的时区 %.200[1]q；请使用 IANA 名称，例如 Asia/Shanghai 或 UTC",
		ru: "неизвестный часовой пояс %.200[1]q; укажите название IANA, например Europe/Moscow или UTC",
	})
	NewScopesNeedsScoped = define0("input.new_scopes_needs_scoped", templates{
		en: "new_scopes: refuse needs scoped: true",
		zh: "只有按作用域编号的序列才能拒绝未登记的作用域",
		ru: "отклонять неизвестные области может только нумератор с областями",
	})
	RetentionInvalid = define2[string, int]("input.retention_invalid", templates{
		en: "retention is %.40[1]q; use forever, or days from 1d to %[2]dd",
		zh: "记录保留时长不能是 %.40[1]q；请选择永久，或 1 到 %[2]d 天",
		ru: "срок хранения записей %.40[1]q недопустим; храните всегда или от 1 до %[2]d дней",
	})
	PreconditionSequenceMissing = define1[string]("input.precondition_sequence_missing", templates{
		en: "sequence %[1]q does not exist, or was deleted since it was read",
		zh: "序列 %[1]q 不存在，或在读取后已被删除",
		ru: "нумератор %[1]q не существует или удалён после чтения",
	})
	PreconditionRevisionChanged = define2[string, int]("input.precondition_revision_changed", templates{
		en: "sequence %[1]q has changed and is at revision %[2]d: read it again",
		zh: "序列 %[1]q 已被修改，当前版本为 %[2]d，请重新加载",
		ru: "нумератор %[1]q изменён, текущая версия — %[2]d; загрузите его заново",
	})
	PreconditionSequenceExists = define1[string]("input.precondition_sequence_exists", templates{
		en: "sequence %[1]q exists already",
		zh: "序列 %[1]q 已存在",
		ru: "нумератор %[1]q уже существует",
	})
	NamespaceCollisionHidden = define1[string]("input.namespace_collision_hidden", templates{
		en: "this format may share a number with another in namespace %[1]q: set it apart by a prefix or suffix, or ask with a token that reaches every sequence to see which",
		zh: "此格式可能与命名空间 %[1]q 中的另一个序列产生相同编号：请用前缀或后缀区分，或用能访问全部序列的令牌查看是哪一个",
		ru: "этот формат может дать тот же номер, что и другой в пространстве имён %[1]q: добавьте префикс или суффикс либо повторите с токеном для всех нумераторов, чтобы узнать, какой именно",
	})
)
