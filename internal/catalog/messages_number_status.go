package catalog

// The details that explain gives with the status of a number.
var (
	StatusIssued = define0("status_issued", templates{
		en: "it was issued",
		zh: "已发出",
		ru: "номер выдан",
	})
	StatusClaimed = define0("status_claimed", templates{
		en: "it was typed by hand and claimed",
		zh: "由人工录入并占用",
		ru: "номер введён вручную и занят",
	})
	StatusImported = define0("status_imported", templates{
		en: "another system issued it",
		zh: "由其他系统发出",
		ru: "номер выдан другой системой",
	})
	StatusHeld = define0("status_held", templates{
		en: "it is on hold, and not yet confirmed",
		zh: "已预留，尚未确认",
		ru: "номер забронирован и ещё не подтверждён",
	})
	StatusExpired = define0("status_expired", templates{
		en: "it was on hold, and the hold expired",
		zh: "曾被预留，预留已过期",
		ru: "номер был забронирован, бронь истекла",
	})
	StatusVoided = define0("status_voided", templates{
		en: "it was voided",
		zh: "已作废",
		ru: "номер аннулирован",
	})
	StatusSkippedByRestore = define0("status_skipped_by_restore", templates{
		en: "it was skipped after a restore, and the lost cluster may have issued it",
		zh: "恢复后被跳过，丢失的集群可能发出过它",
		ru: "номер пропущен после восстановления; утраченный кластер мог его выдать",
	})
	StatusLostHold = define0("status_lost_hold", templates{
		en: "it was on hold in the backup, and the lost cluster may have confirmed it",
		zh: "在备份中处于预留状态，丢失的集群可能确认过它",
		ru: "в резервной копии номер был забронирован; утраченный кластер мог его подтвердить",
	})
	StatusSkippedByAdvance = define0("status_skipped_by_advance", templates{
		en: "the counter was advanced past it",
		zh: "计数器被推进，越过了它",
		ru: "счётчик сдвинут за этот номер",
	})
	StatusSkippedByImport = define0("status_skipped_by_import", templates{
		en: "an import moved the counter past it",
		zh: "导入使计数器越过了它",
		ru: "импорт сдвинул счётчик за этот номер",
	})
	StatusSkippedByStart = define0("status_skipped_by_start", templates{
		en: "start was raised past it",
		zh: "起始值被调高，越过了它",
		ru: "первое значение поднято выше этого номера",
	})
	StatusSkippedByReset = define0("status_skipped_by_reset", templates{
		en: "the counter began above it after the reset was changed",
		zh: "修改重置规则后，计数器从它之后开始",
		ru: "после изменения сброса счёт начался выше этого номера",
	})
	StatusClaimedAhead = define0("status_claimed_ahead", templates{
		en: "it is claimed",
		zh: "已被占用",
		ru: "номер занят",
	})
	StatusRecordNotKept = define0("status_record_not_kept", templates{
		en: "its counter has passed it, but no record of it is kept",
		zh: "计数器已越过它，但没有保留记录",
		ru: "счётчик его прошёл, но запись о нём не хранится",
	})
	StatusEarlierCycle = define0("status_earlier_lap", templates{
		en: "its counter has wrapped, and has not reached it since: the ledger has its earlier uses",
		zh: "计数器已循环，本轮尚未到达它：此前的使用见台账",
		ru: "счётчик пошёл по кругу и ещё не дошёл до него: прежние выдачи есть в журнале",
	})
	StatusBetweenSteps = define0("status_between_steps", templates{
		en: "it lies between two steps, or below an earlier start",
		zh: "位于两步之间，或小于此前的起始值",
		ru: "номер лежит между двумя шагами или ниже прежнего первого значения",
	})
	StatusBelowLostStart = define0("status_below_lost_start", templates{
		en: "it lies below start, but the lost cluster may have issued it before an edit",
		zh: "小于起始值，但丢失的集群可能在某次修改前发出过它",
		ru: "номер меньше первого значения, но утраченный кластер мог выдать его до правки",
	})
	StatusBelowStart = define0("status_below_start", templates{
		en: "it lies below start",
		zh: "小于起始值",
		ru: "номер меньше первого значения",
	})
	StatusAfterBackup = define0("status_after_backup", templates{
		en: "it was not issued before the backup, but the lost cluster may have issued it since",
		zh: "备份之前未发出，但丢失的集群此后可能发出过它",
		ru: "до резервной копии номер не выдавался, но утраченный кластер мог выдать его позже",
	})
	StatusUnderFloor = define0("status_under_floor", templates{
		en: "it lies under the floor of a restore, and the lost cluster may have issued it",
		zh: "低于恢复后的下限，丢失的集群可能发出过它",
		ru: "номер ниже порога восстановления; утраченный кластер мог его выдать",
	})
	StatusNotReached = define0("status_not_reached", templates{
		en: "its counter has not reached it",
		zh: "计数器尚未到达它",
		ru: "счётчик до него не дошёл",
	})
	StatusValueOfOtherNumber = define1[string]("status_value_of_other_number", templates{
		en: "its value went to %[1]s",
		zh: "它的值已用于 %[1]s",
		ru: "его значение получил номер %[1]s",
	})
	StatusNoMatchingFormat = define1[Message]("status_no_matching_format", templates{
		en: "no format of this sequence prints it: %[1]s",
		zh: "此序列的任何格式都不会生成它：%[1]s",
		ru: "ни один формат этого нумератора не даёт такого номера: %[1]s",
	})
)
