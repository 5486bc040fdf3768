package catalog

// Look-alike scopes and per values.
var (
	ScopeLooksLike = define2[string, string]("scope_looks_like", templates{
		en: "scope %[1]q looks like the existing scope %[2]q, and would repeat its numbers: use that spelling, or register the new scope with distinct",
		zh: "作用域 %[1]q 与已有的作用域 %[2]q 看起来相同，会重复其编号：请使用已有的写法，或将新作用域登记为独立的作用域",
		ru: "область %[1]q выглядит как существующая область %[2]q и повторила бы её номера: используйте прежнее написание или зарегистрируйте новую область как отдельную",
	})
	ScopeLooksLikeUnnamed = define1[string]("scope_looks_like_unnamed", templates{
		en: "scope %[1]q differs from an existing scope only in case, width or invisible characters, and would repeat its numbers: correct the spelling, or register the new scope with distinct",
		zh: "作用域 %[1]q 与某个已有的作用域仅有大小写、全半角或不可见字符的差别，会重复其编号：请更正写法，或将新作用域登记为独立的作用域",
		ru: "область %[1]q отличается от существующей только регистром, шириной или невидимыми символами и повторила бы её номера: исправьте написание или зарегистрируйте новую область как отдельную",
	})
	PerValueLooksLike = define2[string, string]("per_value_looks_like", templates{
		en: "the per value %[1]q differs from the existing %[2]q only in invisible characters, and would repeat its numbers: use that spelling",
		zh: "变量值 %[1]q 与已有的 %[2]q 仅有不可见字符的差别，会重复其编号：请使用已有的写法",
		ru: "значение переменной %[1]q отличается от существующего %[2]q только невидимыми символами и повторило бы его номера: используйте прежнее написание",
	})
	PerValueLooksLikeErased = define1[string]("per_value_looks_like_erased", templates{
		en: "the per value %[1]q differs from an erased one only in invisible characters, and would repeat its numbers",
		zh: "变量值 %[1]q 与某个已抹除的值仅有不可见字符的差别，会重复其编号",
		ru: "значение переменной %[1]q отличается от стёртого только невидимыми символами и повторило бы его номера",
	})
)

// Imports, claims and advances.
var (
	ImportValueTaken = define2[string, string]("import_value_taken", templates{
		en: "%[1]s has the same counter and value as %[2]s; if the old system counted them apart, the definition needs per or another reset",
		zh: "%[1]s 与 %[2]s 属于同一计数器的同一个值；如果旧系统对它们分别计数，请在定义中按变量分别计数或更改重置规则",
		ru: "у %[1]s тот же счётчик и то же значение, что у %[2]s; если прежняя система считала их раздельно, задайте отдельный счётчик для переменной или другой сброс счёта",
	})
	NumberOfNeighbour = define3[string, string, string]("number_of_neighbour", templates{
		en: "%[1]s belongs to sequence %[2]q of namespace %[3]q, which can issue it: import or claim it there",
		zh: "%[1]s 属于命名空间 %[3]q 中的序列 %[2]q，该序列可能发放它：请在该序列中导入或占用",
		ru: "%[1]s относится к нумератору %[2]q из пространства имён %[3]q, и тот может его выдать: импортируйте или займите номер там",
	})
	NumberOfHiddenNeighbour = define2[string, string]("number_of_hidden_neighbour", templates{
		en: "%[1]s belongs to another sequence of namespace %[2]q, which can issue it",
		zh: "%[1]s 属于命名空间 %[2]q 中的另一个序列，该序列可能发放它",
		ru: "%[1]s относится к другому нумератору из пространства имён %[2]q, и тот может его выдать",
	})
	LastBelowStart = define2[int64, int64]("last_below_start", templates{
		en: "last=%[1]d is below start=%[2]d; if it is a count of issued numbers, import it with counts (--counts)",
		zh: "最后的值 %[1]d 小于起始值 %[2]d；如果它是已发放编号的个数，请按个数导入（--counts）",
		ru: "последнее значение %[1]d меньше первого значения %[2]d; если это количество выданных номеров, импортируйте его как количество (--counts)",
	})
	DateContradictsNumber = define2[string, string]("date_contradicts_number", templates{
		en: "the format does not print %[1]s on %[2]s: correct the date, or leave it out",
		zh: "按此格式，%[2]s 不会生成编号 %[1]s：请更正日期或不填日期",
		ru: "по этому формату номер %[1]s не может относиться к дате %[2]s: исправьте дату или не указывайте её",
	})
	CommandWorkLimitExceeded = define1[int]("command_work_limit_exceeded", templates{
		en: "the request passes over more than %[1]d claims or counters of an earlier reset: send fewer items, or lower count",
		zh: "该请求需要越过 %[1]d 个以上已占用的编号或旧重置规则的计数器：请减少项数或数量",
		ru: "запросу нужно пройти больше %[1]d занятых номеров или счётчиков прежнего сброса: уменьшите число элементов или количество",
	})
	PassingClaims = define1[int]("passing_claims", templates{
		en: "the counter has passed %[1]d consecutive claimed numbers, and more follow: retry",
		zh: "计数器已越过 %[1]d 个连续的已占用编号，后面还有更多：请重试",
		ru: "счётчик прошёл подряд идущие занятые номера (%[1]d), и за ними есть ещё: повторите запрос",
	})
)

// Dates and closed periods.
var (
	DateOutOfOrder = define2[string, string]("date_out_of_order", templates{
		en: "the date %[1]s is before %[2]s, the latest date that this counter has issued, and the sequence is chronological",
		zh: "日期 %[1]s 早于该计数器已发放的最晚日期 %[2]s，而此序列要求按日期顺序发放",
		ru: "дата %[1]s раньше %[2]s, последней даты, выданной этим счётчиком, а нумератор требует хронологического порядка",
	})
	DateTooFarBack = define2[string, string]("date_too_far_back", templates{
		en: "%[1]s lies too far back: the first date allowed is %[2]s (see past_days)",
		zh: "日期 %[1]s 太早：允许的最早日期是 %[2]s（见允许倒填的天数）",
		ru: "дата %[1]s слишком далеко в прошлом: первая допустимая дата — %[2]s (см. «На сколько дней назад допустима дата»)",
	})
	ChangeInClosedPeriod = define1[string]("change_in_closed_period", templates{
		en: "the change lies in a closed period: dates through %[1]s are closed, and stay unchanged unless they are reopened",
		zh: "该操作涉及已关闭的周期：%[1]s 及之前的日期已关闭，重新打开之前不能更改",
		ru: "изменение относится к закрытому периоду: даты по %[1]s закрыты и не меняются, пока их не откроют заново",
	})
	CloseWouldReopenScope = define2[string, string]("close_would_reopen_scope", templates{
		en: "a scope is closed through %[1]s, which is later than through=%[2]s: set keep_later (--keep-later) to leave it closed, or reopen (--reopen) to reopen it",
		zh: "有作用域已关闭至 %[1]s，晚于 %[2]s：请选择保持其关闭（--keep-later），或将其重新打开（--reopen）",
		ru: "одна из областей закрыта по %[1]s, то есть позже, чем %[2]s: оставьте её закрытой (--keep-later) или откройте заново (--reopen)",
	})
	CloseWouldReopen = define2[string, string]("close_would_reopen", templates{
		en: "dates through %[1]s are closed, so through=%[2]s would reopen some: set reopen (--reopen) to do that",
		zh: "%[1]s 及之前的日期已关闭，改为关闭至 %[2]s 会重新打开部分日期：如确有需要，请选择重新打开（--reopen）",
		ru: "даты по %[1]s закрыты, и закрытие по %[2]s откроет часть из них: для этого выберите повторное открытие (--reopen)",
	})
)

// Warnings about a definition and a replay.
var (
	WarningCounterAboveMax = define3[int, int64, int64]("warning_counter_above_max", templates{
		en: "counters at or above max=%[3]d cannot issue another number: there are %[1]d, and the highest has last=%[2]d",
		zh: "已达到或超过上限 %[3]d 的计数器无法再发放编号：共 %[1]d 个，其中最高的当前值为 %[2]d",
		ru: "счётчики, достигшие максимума %[3]d, не выдадут больше ни одного номера: их %[1]d, наибольшее значение — %[2]d",
	})
	WarningFloorExhausts = define2[int64, int64]("warning_floor_exhausts", templates{
		en: "a restore left a floor of %[1]d values, which leaves a new counter no value up to max=%[2]d: raise max, or lift the floor",
		zh: "恢复备份后留下了 %[1]d 个值的保底跳号，新计数器在上限 %[2]d 之内已无值可用：请提高上限或解除保底跳号",
		ru: "после восстановления действует нижняя граница в %[1]d значений, и новому счётчику не остаётся значений до максимума %[2]d: увеличьте максимум или снимите границу",
	})
	WarningFloorSkipsAgain = define1[int64]("warning_floor_skips_again", templates{
		en: "a restore left a floor, and the lost cluster may have issued under this start and step, so counters skip up to %[1]d values",
		zh: "恢复备份后留下了保底跳号，丢失的集群可能已按此起始值和步长发放过编号，因此计数器最多会跳过 %[1]d 个值",
		ru: "после восстановления действует нижняя граница, а потерянный кластер мог выдавать номера с этим первым значением и шагом, поэтому счётчики пропустят до %[1]d значений",
	})
	WarningResetContinues = define2[int64, int64]("warning_reset_continues", templates{
		en: "the current period does not begin at start=%[1]d: counters of the earlier reset have reached %[2]d on its dates, and the new counters continue after them",
		zh: "当前周期不会从起始值 %[1]d 开始：旧重置规则的计数器在该周期的日期内已达到 %[2]d，新计数器将接着计数",
		ru: "текущий период начнётся не с первого значения %[1]d: счётчики прежнего сброса дошли в его датах до %[2]d, и новые счётчики продолжат после них",
	})
	WarningReplayVoided = define1[string]("warning_replay_voided", templates{
		en: "this response replays an earlier request, and %[1]s has since been voided: use a new idempotency key to get another number",
		zh: "此响应是对先前请求的重放，而 %[1]s 已被作废：请使用新的幂等键获取另一个编号",
		ru: "это повтор ответа на прежний запрос, а номер %[1]s с тех пор аннулирован: чтобы получить другой номер, используйте новый ключ идемпотентности",
	})
)
