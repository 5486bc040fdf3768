package catalog

// Errors and warnings of the plan of an unseal.
var (
	UnsealNotSealed = define0("unseal_plan.unseal_not_sealed", templates{
		en: "the cluster is not sealed",
		zh: "集群未封存",
		ru: "кластер не опечатан",
	})
	UnsealSkipRequired = define1[int64]("unseal_plan.unseal_skip_required", templates{
		en: "say how many values every counter skips; %[1]d is suggested",
		zh: "请指定每个计数器要跳过多少个值；建议 %[1]d",
		ru: "укажите, сколько значений пропустит каждый счётчик; рекомендуется %[1]d",
	})
	UnsealOldClusterRunning = define0("unseal_plan.unseal_old_cluster_running", templates{
		en: "two clusters with one history repeat numbers: stop the other for good, then send old_cluster_stopped: true",
		zh: "历史相同的两个集群会发出重复编号：请先永久停止另一个集群，再确认它已停止",
		ru: "два кластера с общей историей повторяют номера: остановите другой навсегда и подтвердите это",
	})
	UnsealTooManySkips = define2[int, int]("unseal_plan.unseal_too_many_skips", templates{
		en: "%[1]d sequences have a skip of their own; the limit is %[2]d",
		zh: "有 %[1]d 个序列单独指定了跳过数量，上限为 %[2]d",
		ru: "нумераторов с собственным пропуском: %[1]d при пределе %[2]d",
	})
	UnsealSequenceSkipInvalid = define1[string]("unseal_plan.unseal_sequence_skip_invalid", templates{
		en: "%.300[1]q must be a key or tenant/key, with a skip of 0 or more",
		zh: "%.300[1]q 必须是“标识”或“租户/标识”，且跳过数量不小于 0",
		ru: "%.300[1]q: нужен ключ или арендатор/ключ и пропуск не меньше 0",
	})
	UnsealAfterFinalBackup = define0("unseal_plan.unseal_after_final_backup", templates{
		en: "This cluster was sealed for its final backup. If a cluster restored from that backup has issued numbers, this one will issue them again.",
		zh: "此集群是为最终备份而封存的。如果从该备份还原的集群已经发过号，此集群会再次发出那些编号。",
		ru: "Этот кластер опечатан для финальной резервной копии. Если восстановленный из неё кластер уже выдавал номера, этот выдаст их повторно.",
	})
	UnsealFromFinalBackup = define0("unseal_plan.unseal_from_final_backup", templates{
		en: "The backup is final, so nothing was lost and no skip is needed, unless another cluster has issued from it.",
		zh: "这是最终备份，没有数据丢失，无需跳过，除非已有其他集群基于它发号。",
		ru: "Копия финальная: ничего не потеряно и пропуск не нужен, если только другой кластер не выдавал из неё номера.",
	})
	UnsealSkipAssumption = define1[string]("unseal_plan.unseal_skip_assumption", templates{
		en: "No number repeats only if the skip exceeds each counter's movement since %[1]s, advances and earlier restores included.",
		zh: "只有跳过数量大于每个计数器自 %[1]s 以来的增量（包括推进和此前的还原），编号才不会重复。",
		ru: "Номера не повторятся, только если пропуск больше прироста каждого счётчика с %[1]s, включая сдвиги и прежние восстановления.",
	})
	UnsealLostWrites = define0("unseal_plan.unseal_lost_writes", templates{
		en: "Edits, claims, references, idempotency keys, erasures and revocations made since then are lost, and live holds expire.",
		zh: "此后的修改、占号、业务单号、幂等键、抹除和吊销均已丢失，未确认的预留将过期。",
		ru: "Сделанные позже изменения, занятые номера, ID документов, ключи идемпотентности, стирания и отзывы потеряны, а действующие брони истекут.",
	})
	UnsealFloorNotice = define0("unseal_plan.unseal_floor_notice", templates{
		en: "explain calls the skipped values unknown. New counters skip as many, until `numero cluster lift-floor`.",
		zh: "被跳过的值在查询时显示为未知。在运行 `numero cluster lift-floor` 之前，新计数器也会跳过同样多的值。",
		ru: "Пропущенные значения получат статус «неизвестно». Новые счётчики пропускают столько же, пока не выполнена команда `numero cluster lift-floor`.",
	})
	UnsealSkipBelowSuggestion = define2[int64, int64]("unseal_plan.unseal_skip_below_suggestion", templates{
		en: "A skip of %[1]d is below the suggested %[2]d. It is safe only if fewer were issued, or if all that were have been imported.",
		zh: "跳过数量 %[1]d 小于建议值 %[2]d。只有实际发号更少，或已发编号都已导入，才是安全的。",
		ru: "Пропуск %[1]d меньше рекомендуемого %[2]d. Это безопасно, только если выдано меньше номеров или все выданные импортированы.",
	})
	UnsealSequenceUnknown = define1[string]("unseal_plan.unseal_sequence_unknown", templates{
		en: "%[1]s has a skip of its own but is not in the backup: check its spelling.",
		zh: "为 %[1]s 单独指定了跳过数量，但备份中没有它：请检查拼写。",
		ru: "Для %[1]s задан собственный пропуск, но в копии его нет: проверьте написание.",
	})
	UnsealSkipExhausts = define3[string, int64, int64]("unseal_plan.unseal_skip_exhausts", templates{
		en: "%[1]s has %[2]d values left, so a skip of %[3]d exhausts it: give it a skip of its own.",
		zh: "%[1]s 只剩 %[2]d 个值，跳过 %[3]d 个会将其用尽：请为它单独指定跳过数量。",
		ru: "У %[1]s осталось значений: %[2]d, и пропуск %[3]d исчерпает его: задайте ему собственный пропуск.",
	})
	UnsealMoreWarnings = define1[int]("unseal_plan.unseal_more_warnings", templates{
		en: "There are %[1]d more warnings like these.",
		zh: "还有 %[1]d 条类似的警告。",
		ru: "Ещё таких предупреждений: %[1]d.",
	})
)
