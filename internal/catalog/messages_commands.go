package catalog

// The errors of state machine commands.
var (
	TokenNotLive = define0("token_not_live", templates{
		en: "the token was revoked or has expired",
		zh: "令牌已被吊销或已过期",
		ru: "токен отозван или его срок истёк",
	})
	CommandStale = define0("command_stale", templates{
		en: "the sequence changed while the call was on its way",
		zh: "请求处理期间序列已被修改，请重试",
		ru: "нумератор изменился во время обработки запроса; повторите запрос",
	})
	DateTooFarAhead = define2[string, string]("date_too_far_ahead", templates{
		en: "%[1]s lies too far ahead: the last date allowed is %[2]s (see future_days)",
		zh: "日期 %[1]s 太靠后：允许的最晚日期是 %[2]s（见“日期最多可超前的天数”）",
		ru: "дата %[1]s слишком далеко впереди: последняя допустимая дата — %[2]s (см. «На сколько дней вперёд допустима дата»)",
	})
	ReserveWithoutItems = define0("reserve_without_items", templates{
		en: "name at least one item",
		zh: "请至少指定一项",
		ru: "укажите хотя бы один элемент",
	})
	ReferenceOnTwoItems = define1[string]("reference_on_two_items", templates{
		en: "reference %[1]q is on two items of the call",
		zh: "业务单号 %[1]q 在同一请求中出现了两次",
		ru: "ID документа %[1]q указан в двух элементах запроса",
	})
	CountBelowOne = define0("count_below_one", templates{
		en: "count must be 1 or more",
		zh: "数量必须不小于 1",
		ru: "количество должно быть не меньше 1",
	})
	WrapRangeTooSmall = define3[int64, int64, int64]("wrap_range_too_small", templates{
		en: "%[1]d numbers do not fit between start %[2]d and max %[3]d, even after a restart: ask for fewer",
		zh: "起始值 %[2]d 与最大值 %[3]d 之间即使从头开始也容不下 %[1]d 个编号，请减少数量",
		ru: "между первым значением %[2]d и максимумом %[3]d не помещается столько номеров (%[1]d) даже с начала: запросите меньше",
	})
	SequenceExhausted = define4[string, int64, int64, int64]("sequence_exhausted", templates{
		en: "sequence %[1]q is exhausted: last=%[2]d, max=%[3]d, count=%[4]d; lower count or raise max",
		zh: "序列 %[1]q 已用尽：当前值 %[2]d，最大值 %[3]d，请求数量 %[4]d；请减少数量或提高最大值",
		ru: "нумератор %[1]q исчерпан: последнее значение %[2]d, максимум %[3]d, запрошено %[4]d; запросите меньше или увеличьте максимум",
	})
	RandomSequenceExhausted = define4[string, int64, int64, int64]("random_sequence_exhausted", templates{
		en: "sequence %[1]q is exhausted: last=%[2]d, max=%[3]d, count=%[4]d; lower count or widen the random part",
		zh: "序列 %[1]q 已用尽：已用 %[2]d 个，共 %[3]d 个，请求数量 %[4]d；请减少数量或加长随机部分",
		ru: "нумератор %[1]q исчерпан: использовано %[2]d из %[3]d, запрошено %[4]d; запросите меньше или удлините случайную часть",
	})
	SequenceNotFound = define2[string, string]("sequence_not_found", templates{
		en: "tenant %[1]q has no sequence %[2]q: check the key, or create it",
		zh: "租户 %[1]q 没有序列 %[2]q：请检查标识，或先创建它",
		ru: "у арендатора %[1]q нет нумератора %[2]q: проверьте ключ или создайте нумератор",
	})
	LeaderLacksTimeZone = define1[string]("leader_lacks_time_zone", templates{
		en: "the leader does not know the time zone %[1]s: update its zone data",
		zh: "主节点不认识时区 %[1]s：请更新其时区数据",
		ru: "ведущий узел не знает часовой пояс %[1]s: обновите на нём базу часовых поясов",
	})
	SealedForFinalBackup = define0("sealed_for_final_backup", templates{
		en: "the cluster was sealed for its final backup: call the cluster that replaced it",
		zh: "集群已为最终备份而封存：请改用接替它的集群",
		ru: "кластер опечатан для финальной резервной копии: обращайтесь к кластеру, который его заменил",
	})
	SealedUntilUnseal = define1[Message]("sealed_until_unseal", templates{
		en: "the cluster is sealed after a %[1]s and issues nothing until an operator runs: numero cluster unseal",
		zh: "集群已封存（原因：%[1]s），在运维人员执行 numero cluster unseal 之前不会发号",
		ru: "кластер опечатан (причина: %[1]s) и не выдаёт номера, пока администратор не выполнит numero cluster unseal",
	})
	SealDuringUnseal = define0("seal_during_unseal", templates{
		en: "the cluster is being unsealed: wait until that has finished",
		zh: "集群正在解封，请等待其完成",
		ru: "с кластера снимается печать: дождитесь завершения",
	})
	ClusterNotSealed = define0("cluster_not_sealed", templates{
		en: "the cluster is not sealed",
		zh: "集群未封存",
		ru: "кластер не опечатан",
	})
	UnsealInProgress = define0("unseal_in_progress", templates{
		en: "the cluster is being unsealed already",
		zh: "集群已在解封中",
		ru: "печать с кластера уже снимается",
	})
	SkipNegative = define0("skip_negative", templates{
		en: "a skip cannot be negative",
		zh: "跳过量不能为负数",
		ru: "пропуск не может быть отрицательным",
	})
	JobQueueFull = define1[int]("job_queue_full", templates{
		en: "%[1]d long jobs are waiting: try again soon",
		zh: "已有 %[1]d 个耗时任务在排队，请稍后重试",
		ru: "очередь длительных заданий заполнена (%[1]d): повторите позже",
	})
	IdempotencyKeyReused = define0("idempotency_key_reused", templates{
		en: "this idempotency key was used for another request: repeat that request exactly, or use a new key",
		zh: "此幂等键已用于另一个请求：请原样重发该请求，或换一个新键",
		ru: "этот ключ идемпотентности использован для другого запроса: повторите тот запрос без изменений или возьмите новый ключ",
	})
	ReferenceReused = define1[string]("reference_reused", templates{
		en: "reference %[1]q already has its numbers, from another request: repeat that request exactly, or use a new reference",
		zh: "业务单号 %[1]q 已通过另一个请求取得编号：请原样重发该请求，或换一个业务单号",
		ru: "ID документа %[1]q уже получил номера по другому запросу: повторите тот запрос без изменений или укажите новый ID документа",
	})
	ReferenceVoided = define1[string]("reference_voided", templates{
		en: "the number of reference %[1]q was voided: use a new reference",
		zh: "业务单号 %[1]q 的编号已作废：请换一个业务单号",
		ru: "номер для ID документа %[1]q аннулирован: укажите новый ID документа",
	})
	ReferenceErased = define1[string]("reference_erased", templates{
		en: "reference %[1]q has a number, whose text was erased",
		zh: "业务单号 %[1]q 已有编号，但其文本已被抹除",
		ru: "у ID документа %[1]q есть номер, но его текст стёрт",
	})
	ScopeRequired = define1[string]("scope_required", templates{
		en: "sequence %[1]q is scoped: name a scope",
		zh: "序列 %[1]q 按作用域分别计数：请指定作用域",
		ru: "нумератор %[1]q ведёт счёт по областям: укажите область",
	})
	ScopeNotAllowed = define1[string]("scope_not_allowed", templates{
		en: "sequence %[1]q is not scoped: leave out the scope",
		zh: "序列 %[1]q 不区分作用域：请不要填写作用域",
		ru: "нумератор %[1]q не ведёт счёт по областям: не указывайте область",
	})
	ScopeUnregistered = define2[string, string]("scope_unregistered", templates{
		en: "sequence %[1]q refuses new scopes: import the counters of %[2]q, or register it",
		zh: "序列 %[1]q 不接受新作用域：请先导入 %[2]q 的计数器，或登记它",
		ru: "нумератор %[1]q не принимает новые области: импортируйте счётчики области %[2]q или зарегистрируйте её",
	})
	SequenceDisabled = define1[string]("sequence_disabled", templates{
		en: "sequence %[1]q is disabled: enable it to reserve numbers",
		zh: "序列 %[1]q 已停用：启用后才能取号",
		ru: "нумератор %[1]q выключен: включите его, чтобы получать номера",
	})
	ScopeDisabled = define2[string, string]("scope_disabled", templates{
		en: "scope %[1]q of sequence %[2]q is disabled: enable it to reserve numbers",
		zh: "序列 %[2]q 的作用域 %[1]q 已停用：启用后才能取号",
		ru: "область %[1]q нумератора %[2]q выключена: включите её, чтобы получать номера",
	})
	DateClosed = define2[string, string]("date_closed", templates{
		en: "%[1]s is closed, as are all dates through %[2]s: use a later date, or reopen it",
		zh: "%[1]s 已关闭，截至 %[2]s 的日期均已关闭：请使用更晚的日期，或重新打开期间",
		ru: "дата %[1]s закрыта, как и все даты по %[2]s: укажите более позднюю дату или откройте период снова",
	})
	SequenceWithoutScopes = define1[string]("sequence_without_scopes", templates{
		en: "sequence %[1]q is not scoped, so it has no scopes",
		zh: "序列 %[1]q 不区分作用域，因此没有作用域",
		ru: "нумератор %[1]q не ведёт счёт по областям, поэтому областей у него нет",
	})
	RepeatsInNamespace = define0("repeats_in_namespace", templates{
		en: "a sequence that allows repeats cannot be in a namespace",
		zh: "允许重复编号的序列不能加入命名空间",
		ru: "нумератор с повторами номеров не может входить в пространство имён",
	})
	AllowRepeatsFixed = define0("allow_repeats_fixed", templates{
		en: "allow_repeats is fixed when a sequence is made: use another key",
		zh: "是否允许重复编号在创建序列时就已确定：请换一个标识",
		ru: "параметр «Разрешить повторы номеров» задаётся при создании нумератора: возьмите другой ключ",
	})
	ScopedFixed = define0("scoped_fixed", templates{
		en: "scoped is fixed once a sequence is used, since its counters would start again",
		zh: "序列一经使用，就不能再改是否按作用域分别计数，否则计数器会从头开始",
		ru: "параметр «Отдельный счёт в каждой области» нельзя менять после первой выдачи, иначе счёт начнётся заново",
	})
	TooManyUsedRules = define1[int]("too_many_used_rules", templates{
		en: "the sequence has issued under %[1]d rules, which is the limit: use another key",
		zh: "该序列已按 %[1]d 套规则发过号，达到上限：请换一个标识",
		ru: "нумератор выдавал номера по предельному числу правил (%[1]d): возьмите другой ключ",
	})
	ResetEditWithClaimAhead = define0("reset_edit_with_claim_ahead", templates{
		en: "the reset cannot change while a claimed number lies ahead of its counter: advance the counter past it first",
		zh: "计数器前方还有已占用的编号，不能修改重置规则：请先把计数器推进到它之后",
		ru: "сброс нельзя изменить, пока впереди счётчика есть занятый номер: сначала сдвиньте счётчик за него",
	})
	DeleteUsedSequence = define1[string]("delete_used_sequence", templates{
		en: "sequence %[1]q has been used: disable it, or delete it with force=true, which keeps its counters",
		zh: "序列 %[1]q 已被使用：请停用它，或强制删除（计数器会保留）",
		ru: "нумератор %[1]q уже использовался: выключите его или удалите принудительно, счётчики при этом сохранятся",
	})
	LastOutOfRange = define2[int64, string]("last_out_of_range", templates{
		en: "last must lie between 0 and %[1]d, where sequence %[2]q ends",
		zh: "末值必须介于 0 与 %[1]d 之间，序列 %[2]q 到此为止",
		ru: "последнее значение должно быть от 0 до %[1]d: на нём нумератор %[2]q заканчивается",
	})
	ClaimBelowStart = define1[string]("claim_below_start", templates{
		en: "%[1]q cannot be claimed: it lies below start",
		zh: "无法占用 %[1]q：它小于起始值",
		ru: "номер %[1]q нельзя занять: он меньше первого значения",
	})
	ClaimAlreadyPassed = define1[string]("claim_already_passed", templates{
		en: "%[1]q cannot be claimed: its counter has already passed it",
		zh: "无法占用 %[1]q：计数器已经越过它",
		ru: "номер %[1]q нельзя занять: счётчик его уже прошёл",
	})
	AlreadyClaimed = define1[string]("already_claimed", templates{
		en: "%[1]q is claimed already",
		zh: "%[1]q 已被占用",
		ru: "номер %[1]q уже занят",
	})
	NumberOfOtherSequence = define0("number_of_other_sequence", templates{
		en: "the number was not read through this sequence",
		zh: "该编号不是按此序列的格式解析的",
		ru: "номер разобран не по формату этого нумератора",
	})
	VoidNotInUse = define2[string, Message]("void_not_in_use", templates{
		en: "%[1]q is not in use, so it cannot be voided: %[2]s",
		zh: "%[1]q 未在使用，无法作废：%[2]s",
		ru: "номер %[1]q не используется, поэтому его нельзя аннулировать: %[2]s",
	})
	VoidNotOnRecord = define1[string]("void_not_on_record", templates{
		en: "%[1]q is not on record, so it cannot be voided: import it first",
		zh: "台账中没有 %[1]q，无法作废：请先导入它",
		ru: "номера %[1]q нет в журнале, поэтому его нельзя аннулировать: сначала импортируйте его",
	})
	DateOutOfRange = define0("date_out_of_range", templates{
		en: "a date lies between 1970 and 9999",
		zh: "日期必须介于 1970 年与 9999 年之间",
		ru: "дата должна быть между 1970 и 9999 годами",
	})
	NamespaceFull = define2[string, int]("namespace_full", templates{
		en: "namespace %[1]q has %[2]d sequences, which is the limit",
		zh: "命名空间 %[1]q 已有 %[2]d 个序列，达到上限",
		ru: "в пространстве имён %[1]q предельное число нумераторов: %[2]d",
	})
	EraseWithoutFilter = define0("erase_without_filter", templates{
		en: "name what to erase: a scope, vars, a reference or an actor",
		zh: "请指定要抹除的内容：作用域、变量、业务单号或操作人",
		ru: "укажите, что стереть: область, переменные, ID документа или пользователя",
	})
	NoLiveHold = define2[string, string]("no_live_hold", templates{
		en: "holder %[1]q has no live hold on %[2]q: it was confirmed already, has expired, or is another's; take a new hold",
		zh: "预留方 %[1]q 没有对 %[2]q 的有效预留：它已确认、已过期或属于他人；请重新预留",
		ru: "у держателя %[1]q нет действующей брони на %[2]q: она уже подтверждена, истекла или чужая; возьмите новую бронь",
	})
	TooManyTokens = define1[int]("too_many_tokens", templates{
		en: "the cluster has %[1]d tokens, which is the limit: revoke some",
		zh: "集群已有 %[1]d 个令牌，达到上限：请吊销一些",
		ru: "в кластере предельное число токенов (%[1]d): отзовите часть из них",
	})
	NoSuchToken = define0("no_such_token", templates{
		en: "there is no such token",
		zh: "没有这个令牌",
		ru: "такого токена нет",
	})
	TenantNameRetired = define1[string]("tenant_name_retired", templates{
		en: "tenant %[1]q was deleted with its counters, so its name cannot be used again",
		zh: "租户 %[1]q 已连同计数器一起删除，其名称不能再次使用",
		ru: "арендатор %[1]q удалён вместе со счётчиками, поэтому его имя нельзя использовать снова",
	})
	NoSuchTenant = define1[string]("no_such_tenant", templates{
		en: "there is no tenant %[1]q",
		zh: "没有租户 %[1]q",
		ru: "арендатора %[1]q нет",
	})
)
