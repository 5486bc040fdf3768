package catalog

// Errors and warnings about the suggested skip, and about other clusters with the same data.
var (
	UnsealSkipIsEstimate = define0("unseal_skip.estimate", templates{
		en: "Without an archive, the suggested skip is an estimate from the busiest hour. It cannot know of a later advance, import or restore.",
		zh: "没有归档时，建议的跳过数量只是根据最繁忙一小时做出的估计，无法得知此后的推进、导入或还原。",
		ru: "Без архива рекомендуемый пропуск — лишь оценка по самому загруженному часу. Позднейшие сдвиги, импорт и восстановления в ней не учтены.",
	})
	UnsealNoSuggestion = define2[string, int64]("unseal_skip.no_suggestion", templates{
		en: "No skip is suggested: this data was also restored as cluster %[1]s, and no archive says how far that cluster counted. " +
			"Skip its skip, plus the most that any of its counters moved, plus at least %[2]d.",
		zh: "无法建议跳过数量：这份数据还曾被还原为集群 %[1]s，而没有归档记录该集群计到了多少。请跳过它的跳过数量，加上其任一计数器的最大增量，再至少加 %[2]d。",
		ru: "Пропуск не рекомендован: эти данные восстанавливались и как кластер %[1]s, а архива, показывающего, до чего он досчитал, нет. " +
			"Сложите его пропуск, наибольший прирост любого его счётчика и ещё не менее %[2]d.",
	})
	UnsealNoSuggestionAfterRollback = define0("unseal_skip.no_suggestion_after_rollback", templates{
		en: "No skip is suggested: this cluster does not know how far the lost entries counted.",
		zh: "无法建议跳过数量：此集群不知道丢失的记录计到了多少。",
		ru: "Пропуск не рекомендован: кластеру неизвестно, до чего дошёл счёт в потерянных записях.",
	})
	UnsealMovementTooLarge = define1[int64]("unseal_skip.movement_too_large", templates{
		en: "No skip is suggested: another cluster with this data moved a counter by %[1]d or more. Restore that cluster, or give that sequence a skip of its own.",
		zh: "无法建议跳过数量：拥有这份数据的另一个集群曾将某个计数器推进了至少 %[1]d。请还原那个集群，或为该序列单独指定跳过数量。",
		ru: "Пропуск не рекомендован: другой кластер с этими данными сдвинул счётчик на %[1]d или больше. Восстановите его или задайте этому нумератору собственный пропуск.",
	})
	UnsealIncludesOtherBranches = define1[int64]("unseal_skip.includes_other_branches", templates{
		en: "The archive shows that another cluster with this data moved its counters by up to %[1]d, its skips included. The suggested skip passes that.",
		zh: "归档显示，拥有这份数据的另一个集群将计数器最多推进了 %[1]d（含其跳过数量）。建议的跳过数量已超过该值。",
		ru: "По архиву, другой кластер с этими данными сдвинул счётчики не более чем на %[1]d, включая пропуски. Рекомендуемый пропуск это перекрывает.",
	})
	UnsealArchiveUnreadable = define1[string]("unseal_skip.archive_unreadable", templates{
		en: "The archive of %[1]s could not be read, so the plan lacks what it knows of other clusters with this data.",
		zh: "无法读取 %[1]s 的归档，因此该计划未考虑其中关于拥有这份数据的其他集群的信息。",
		ru: "Архив узла %[1]s не прочитан, поэтому в плане нет его сведений о других кластерах с этими данными.",
	})
	UnsealFinalUnconfirmed = define0("unseal_skip.final_unconfirmed", templates{
		en: "The backup is final, but its source may have been unsealed since. If it stayed sealed, say so with source_stayed_sealed (--source-stayed-sealed), and no skip is needed.",
		zh: "这是最终备份，但源集群此后可能已解除封存。如果它一直处于封存状态，请予以确认（--source-stayed-sealed），即无需跳过。",
		ru: "Копия финальная, но источник могли с тех пор распечатать. Если он оставался опечатанным, подтвердите это (--source-stayed-sealed), и пропуск не понадобится.",
	})
	UnsealLostSinceArchive = define1[string]("unseal_skip.lost_since_archive", templates{
		en: "The archive ends with the write of %[1]s. Numbers issued after it are lost, with their references and idempotency keys, and live holds expire. " +
			"Other changes are lost only if they were acknowledged with a warning.",
		zh: "归档止于 %[1]s 的写入。此后发出的编号及其业务单号和幂等键均已丢失，未确认的预留将过期。其他更改只有在确认时带有警告才可能丢失。",
		ru: "Архив заканчивается записью от %[1]s. Выданные позже номера потеряны вместе с ID документов и ключами идемпотентности, а действующие брони истекут. " +
			"Прочие изменения потеряны, только если были подтверждены с предупреждением.",
	})
	UnsealAbandonsLostEntries = define1[string]("unseal_skip.abandons_lost_entries", templates{
		en: "Unsealing this cluster abandons the true ledger, which %[1]s holds, with its claims, imports and revocations. Restore or recover from there instead.",
		zh: "解除此集群的封存将放弃保存在 %[1]s 的真实台账，包括其中的占号、导入和吊销。请改为从那里还原或恢复。",
		ru: "Снятие печати отбросит подлинный журнал, который хранит %[1]s, с его занятыми номерами, импортом и отзывами. Лучше восстановите кластер оттуда.",
	})
	UnsealReplacesSuccessor = define1[string]("unseal_skip.replaces_successor", templates{
		en: "Unsealing this cluster seals cluster %[1]s in turn, and abandons its ledger.",
		zh: "解除此集群的封存会转而封存集群 %[1]s，并放弃它的台账。",
		ru: "Снятие печати с этого кластера опечатает кластер %[1]s и отбросит его журнал.",
	})
	UnsealFork = define0("unseal_skip.fork", templates{
		en: "This cluster is a fork: its source goes on, and in time issues the same numbers. Keep their users apart.",
		zh: "此集群是分叉副本：源集群会继续运行，并最终发出相同的编号。请将两者的使用方分开。",
		ru: "Этот кластер — ответвление: источник продолжает работать и со временем выдаст те же номера. Не смешивайте их пользователей.",
	})
	UnsealSkipRequiredBecause = define1[Message]("unseal_skip.skip_required_because", templates{
		en: "say how many values every counter skips. %[1]s",
		zh: "请指定每个计数器要跳过多少个值。%[1]s",
		ru: "укажите, сколько значений пропустит каждый счётчик. %[1]s",
	})
	UnsealPredecessorRunning = define1[string]("unseal_skip.predecessor_running", templates{
		en: "cluster %[1]s has the same data and is still writing to the archive; stop it and restore again, or for a drill, restore with --fork",
		zh: "集群 %[1]s 拥有同一份数据，且仍在写入归档；请先停止它再重新还原；若是演练，请使用 --fork 还原",
		ru: "кластер %[1]s с теми же данными всё ещё пишет в архив; остановите его и повторите восстановление, а для учений восстановите с --fork",
	})
)
