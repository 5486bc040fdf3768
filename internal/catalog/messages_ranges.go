package catalog

// Errors and warnings about granted ranges.
var (
	SequenceWithoutRanges = define1[string]("sequence_without_ranges", templates{
		en: "sequence %[1]q does not issue from granted ranges; set ranges: true in its definition",
		zh: "序列“%[1]s”未开启“按号段发号”；请先在定义中开启",
		ru: "нумератор «%[1]s» не выдаёт номера из диапазонов; включите выдачу из диапазонов в его настройках",
	})
	RangeBoundRequired = define0("range_bound_required", templates{
		en: "a range needs first and last, its lowest and highest values",
		zh: "号段必须填写起始值和结束值",
		ru: "у диапазона должны быть первое и последнее значения",
	})
	RangeValuesInvalid = define4[int64, int64, int64, int64]("range_values_invalid", templates{
		en: "first=%[1]d and last=%[2]d must satisfy start <= first <= last <= max, where start=%[3]d and max=%[4]d",
		zh: "号段 %[1]d 至 %[2]d 无效：起始值不能大于结束值，且两者都须在 %[3]d 到 %[4]d 之间",
		ru: "диапазон с %[1]d по %[2]d не подходит: первое значение не может быть больше последнего, и оба должны быть от %[3]d до %[4]d",
	})
	RangeDatesInvalid = define2[string, string]("range_dates_invalid", templates{
		en: "valid_from=%[1]s must not be after valid_through=%[2]s",
		zh: "生效日期 %[1]s 不能晚于截止日期 %[2]s",
		ru: "начало действия %[1]s не может быть позже окончания %[2]s",
	})
	RangeLabelRequired = define0("range_label_required", templates{
		en: "the format prints {range}, so the range needs a label",
		zh: "格式中含有 {range}，号段必须填写标签",
		ru: "формат печатает {range}, поэтому диапазону нужна метка",
	})
	RangeLabelInvisible = define1[string]("range_label_invisible", templates{
		en: "label %[1]q has an invisible character, so its numbers would look like those of another label; remove it",
		zh: "标签 %[1]q 含有不可见字符，其编号会与其他标签的编号看起来相同；请删除该字符",
		ru: "в метке %[1]q есть невидимый символ, и её номера выглядели бы как номера другой метки; удалите его",
	})
	RangeLabelAsVariable = define0("range_label_as_variable", templates{
		en: "{range} prints the label of the range in use, so a reserve cannot set it; remove vars.range",
		zh: "{range} 输出当前号段的标签，取号时不能指定；请删除变量 range",
		ru: "{range} печатает метку текущего диапазона, при выдаче её задать нельзя; уберите переменную range",
	})
	RangeOverlaps = define4[int64, int64, int64, int64]("range_overlaps", templates{
		en: "the range %[1]d to %[2]d overlaps the range %[3]d to %[4]d, so both would print the same numbers",
		zh: "号段 %[1]d 至 %[2]d 与已有号段 %[3]d 至 %[4]d 重叠，会产生相同的编号",
		ru: "диапазон с %[1]d по %[2]d пересекается с диапазоном с %[3]d по %[4]d, и номера бы повторились",
	})
	TooManyRanges = define1[int]("too_many_ranges", templates{
		en: "the limit of %[1]d ranges for one scope is reached; restart the sequence under a new format, or use another key",
		zh: "已达到每个作用域 %[1]d 个号段的上限；请以新格式重新计数，或新建序列",
		ru: "достигнут предел диапазонов на область (%[1]d); перезапустите нумератор с новым форматом или создайте новый",
	})
	NoValidRange = define2[string, string]("no_valid_range", templates{
		en: "sequence %[1]q has no range with free values that is valid on %[2]s; add a range",
		zh: "序列“%[1]s”在 %[2]s 没有仍有余量的有效号段；请添加号段",
		ru: "у нумератора «%[1]s» нет диапазона со свободными значениями, действующего %[2]s; добавьте диапазон",
	})
	RangesTooSmall = define3[string, int64, int64]("ranges_too_small", templates{
		en: "a batch comes from one range, and no valid range of sequence %[1]q has count=%[2]d values left; reserve at most %[3]d, or add a range",
		zh: "一批编号只能来自一个号段，而序列“%[1]s”没有剩余 %[2]d 个值的有效号段；请最多取 %[3]d 个，或添加号段",
		ru: "пакет выдаётся из одного диапазона, а у нумератора «%[1]s» нет действующего диапазона с остатком %[2]d; запросите не более %[3]d или добавьте диапазон",
	})
	ValueOutsideRanges = define2[int64, string]("value_outside_ranges", templates{
		en: "the value %[1]d lies in no range of sequence %[2]q; add its range first, even if that has expired",
		zh: "值 %[1]d 不在序列“%[2]s”的任何号段内；请先添加它所属的号段，即使该号段已过期",
		ru: "значение %[1]d не входит ни в один диапазон нумератора «%[2]s»; сначала добавьте его диапазон, даже если он истёк",
	})
	StatusOutsideRanges = define0("status_outside_ranges", templates{
		en: "it lies in no granted range",
		zh: "它不在任何号段内",
		ru: "он не входит ни в один диапазон",
	})
	WarningRangeLow = define3[int64, int64, int64]("warning_range_low", templates{
		en: "the range %[1]d to %[2]d has %[3]d values left, and no other range is valid; add a range",
		zh: "号段 %[1]d 至 %[2]d 还剩 %[3]d 个值，且没有其他有效号段；请添加号段",
		ru: "остаток диапазона с %[1]d по %[2]d — %[3]d, а других действующих диапазонов нет; добавьте диапазон",
	})
	WarningRangeExpiring = define3[int64, int64, string]("warning_range_expiring", templates{
		en: "the range %[1]d to %[2]d is valid through %[3]s, and no range is valid on the next day; add a range",
		zh: "号段 %[1]d 至 %[2]d 的有效期截至 %[3]s，次日没有有效号段；请添加号段",
		ru: "диапазон с %[1]d по %[2]d действует по %[3]s, а на следующий день действующего диапазона нет; добавьте диапазон",
	})
	WarningRangeUnderFloor = define1[int64]("warning_range_under_floor", templates{
		en: "the floor of a restore skips the first %[1]d values of this range; if the lost cluster never issued from it, lift the floor of this sequence before its first reserve",
		zh: "还原后的保护下限会跳过此号段的前 %[1]d 个值；如果丢失的集群从未使用此号段，请在首次取号前解除该序列的下限",
		ru: "из-за порога после восстановления будут пропущены первые значения диапазона (%[1]d); если потерянный кластер из него не выдавал, снимите порог нумератора до первой выдачи",
	})
)

// Errors about deleted scopes. They never quote the scope, because its text is purged.
var (
	ScopeToDeleteNotFound = define1[string]("scope_to_delete_not_found", templates{
		en: "sequence %[1]q has no such scope; check its spelling and letter case",
		zh: "序列“%[1]s”中没有这个作用域；请检查拼写和大小写",
		ru: "у нумератора «%[1]s» нет такой области; проверьте написание и регистр",
	})
	StatusScopeDeleted = define0("status_scope_deleted", templates{
		en: "its scope was deleted with all its records",
		zh: "它所在的作用域已连同全部记录一起删除",
		ru: "его область удалена вместе со всеми записями",
	})
	ScopeDeleted = define1[string]("scope_deleted", templates{
		en: "this scope of sequence %[1]q was deleted with its counters, so it cannot be used again; use another scope",
		zh: "序列“%[1]s”的这个作用域已连同计数器一起删除，不能再使用；请改用其他作用域",
		ru: "эта область нумератора «%[1]s» удалена вместе со счётчиками, и использовать её снова нельзя; выберите другую",
	})
)

// Errors and statuses of imported numbers that the format does not print.
var (
	TooManyForeignNumbers = define1[int]("too_many_foreign_numbers", templates{
		en: "the sequence has %[1]d imported numbers that match no format, which is the limit; give the others a sequence of their own",
		zh: "该序列已导入 %[1]d 个不符合格式的编号，达到上限；请为其余编号另建序列",
		ru: "достигнут предел импортированных номеров вне формата (%[1]d); заведите для остальных отдельный нумератор",
	})
	ForeignNumberLooksLike = define2[string, string]("foreign_number_looks_like", templates{
		en: "%[1]q differs from %[2]q, which the format prints, only in letter case, width or spacing; correct it, so that its counter moves past it",
		zh: "%[1]q 与此格式的编号 %[2]q 仅大小写、全半角或空格不同；请更正，以便计数器越过它",
		ru: "%[1]q отличается от номера %[2]q этого формата только регистром, шириной символов или пробелами; исправьте его, чтобы счётчик прошёл это значение",
	})
	TooManyOtherWidths = define1[int]("too_many_other_widths", templates{
		en: "the sequence would have imported numbers in more than %[1]d other widths, counted for each revision",
		zh: "该序列导入的编号将有超过 %[1]d 种其他位数（每个版本分别计算）",
		ru: "число других ширин у импортированных номеров превысило бы %[1]d (для каждой версии отдельно)",
	})
	FormatPrintsForeignNumber = define1[string]("format_prints_foreign_number", templates{
		en: "this definition could print %[1]q, which was imported as a foreign number; change its prefix or suffix, or raise start",
		zh: "此定义可能输出 %[1]q，而它已作为外部编号导入；请修改前缀或后缀，或调高起始值",
		ru: "эти настройки могут напечатать номер %[1]q, импортированный как сторонний; измените префикс или суффикс либо повысьте первое значение",
	})
	FormatPrintsErasedShape = define1[string]("format_prints_erased_shape", templates{
		en: "this definition could print an erased foreign number, of which only the pattern %[1]q is known (A is a letter, 0 a digit); change its length or separators",
		zh: "此定义可能输出一个已擦除的外部编号，现只知其模式为 %[1]q（A 表示字母，0 表示数字）；请修改长度或分隔符",
		ru: "эти настройки могут напечатать стёртый сторонний номер, от которого известен только шаблон %[1]q (A — буква, 0 — цифра); измените длину или разделители",
	})
	NamespaceHasForeignNumber = define0("namespace_has_foreign_number", templates{
		en: "one sequence of the namespace could print a number that another imported as a foreign number",
		zh: "命名空间中的一个序列可能输出另一个序列已作为外部编号导入的编号",
		ru: "один нумератор пространства имён может напечатать номер, который другой импортировал как сторонний",
	})
	StatusForeignNumber = define0("status_foreign_number", templates{
		en: "another system issued it, and it is recorded as a foreign number that moves no counter",
		zh: "它由其他系统发出，已记录为外部编号，不影响计数器",
		ru: "его выдала другая система; он записан как сторонний номер и не сдвигает счётчик",
	})
)
