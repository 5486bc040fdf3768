package catalog

// Errors of period selection, the ledger feed, audit exports and tokens that are bound to scopes.
var (
	PeriodNameInvalid = define1[string]("audit.period_name_invalid", templates{
		en: "%.40[1]q is not the name of a period, such as 2026, FY2026, 2026-Q4, 2026-12, 2026-W52 or 2026-12-31",
		zh: "%.40[1]q 不是周期名称，正确的写法如 2026、FY2026、2026-Q4、2026-12、2026-W52 或 2026-12-31",
		ru: "%.40[1]q — не название периода; примеры: 2026, FY2026, 2026-Q4, 2026-12, 2026-W52 или 2026-12-31",
	})
	DocumentDateInvalid = define1[string]("audit.document_date_invalid", templates{
		en: "%.40[1]q is not a document date such as 2026-12-31",
		zh: "%.40[1]q 不是单据日期，正确的写法如 2026-12-31",
		ru: "%.40[1]q — не дата документа; пример: 2026-12-31",
	})
	DateSelectionEmpty = define0("audit.date_selection_empty", templates{
		en: "period, date_from and date_to have no date in common",
		zh: "所选的周期与单据日期范围没有交集",
		ru: "у выбранного периода и дат документа нет общих дней",
	})
	ExportPeriodUnknown = define3[string, string, string]("audit.export_period_unknown", templates{
		en: "sequence %[1]q has no counter period %.40[2]q; an export covers one period, such as %[3]q",
		zh: "序列 %[1]q 的计数器没有周期 %.40[2]q；每次导出一个周期，例如 %[3]q",
		ru: "у счётчиков нумератора %[1]q нет периода %.40[2]q; выгрузка охватывает один период, например %[3]q",
	})
	ExportPeriodMissing = define2[string, string]("audit.export_period_missing", templates{
		en: "the counters of sequence %[1]q reset, so period is required, such as %[2]q",
		zh: "序列 %[1]q 的计数器会重置，因此必须指定周期，例如 %[2]q",
		ru: "счётчики нумератора %[1]q сбрасываются, поэтому укажите период, например %[2]q",
	})
	LedgerIndexPending = define0("audit.ledger_index_pending", templates{
		en: "the ledger is being indexed after an upgrade; retry in a few seconds",
		zh: "升级后正在为台账建立索引，请稍后重试",
		ru: "после обновления журнал индексируется; повторите через несколько секунд",
	})
	AuditNeedsUpgrade = define0("audit.needs_upgrade", templates{
		en: "the ledger feed, the audit log and checkpoints are available once every member of the cluster runs this version",
		zh: "集群的全部成员升级到此版本后，才能使用台账订阅、审计日志和检查点",
		ru: "лента журнала, журнал аудита и контрольные точки доступны, когда все участники кластера обновлены до этой версии",
	})
	FeedCursorInvalid = define1[string]("audit.feed_cursor_invalid", templates{
		en: "%.80[1]q is not a next_cursor, the id of a record or \"end\"",
		zh: "%.80[1]q 不是 next_cursor、记录的 id 或 \"end\"",
		ru: "%.80[1]q — не next_cursor, не id записи и не \"end\"",
	})
	FeedCursorExpired = define1[string]("audit.feed_cursor_expired", templates{
		en: "retention has deleted records of sequence %[1]q that come after this cursor; omit after to read from the oldest record that is kept",
		zh: "序列 %[1]q 中位于此游标之后的记录已超过保留期限而被删除；去掉 after 可从现存最早的记录读起",
		ru: "записи нумератора %[1]q после этого курсора удалены по сроку хранения; уберите after, чтобы читать с самой старой записи",
	})
	FeedCursorForked = define2[string, string]("audit.feed_cursor_forked", templates{
		en: "the cursor is from a history that was lost when the cluster was restored to its state of %[1]s; the records after %[2]s that you have read no longer exist, so resume with after=%[2]s",
		zh: "集群已恢复到 %[1]s 的状态，此游标属于已丢失的历史；已读取的 %[2]s 之后的记录不再存在，请用 after=%[2]s 继续",
		ru: "курсор относится к истории, утраченной при восстановлении кластера на %[1]s; прочитанных записей после %[2]s больше нет, продолжите с after=%[2]s",
	})
	FeedCursorUnknown = define0("audit.feed_cursor_unknown", templates{
		en: "the cursor names no record of this tenant: it is from another tenant or cluster, or from a history that was lost",
		zh: "此游标不对应本租户的任何记录：它属于其他租户、其他集群或已丢失的历史",
		ru: "курсор не указывает на запись этого арендатора: он от другого арендатора, кластера или утраченной истории",
	})
	ResourceAuditExports = define0("audit.resource_exports", templates{
		en: "concurrent audit exports",
		zh: "并发审计导出数",
		ru: "одновременные выгрузки для аудита",
	})
	TokenBoundToScopes = define0("audit.token_bound_to_scopes", templates{
		en: "the token is bound to scopes, and this call reaches beyond them; GET /v1/whoami lists them",
		zh: "令牌仅限用于指定的作用域，此操作超出了这些作用域；GET /v1/whoami 可列出这些作用域",
		ru: "токен привязан к областям, а эта операция выходит за их пределы; их список выдаёт GET /v1/whoami",
	})
	TokenScopeEmpty = define0("audit.token_scope_empty", templates{
		en: "scopes must list at least one scope, and no empty one; omit it to allow every scope",
		zh: "作用域列表至少要有一项，且不能有空项；不填则允许所有作用域",
		ru: "укажите хотя бы одну область и ни одной пустой; без списка разрешены все области",
	})
	FeedWaitInvalid = define1[string]("audit.feed_wait_invalid", templates{
		en: "wait must be a duration of at most %[1]s, such as 10s",
		zh: "wait 必须是不超过 %[1]s 的时长，例如 10s",
		ru: "wait — длительность не больше %[1]s, например 10s",
	})
)
