package catalog

// Errors and warnings that concern the archive.
var (
	ArchiveCheckPending = define0("archive.check_pending", templates{
		en: "the cluster has just started and is checking its archive for a rollback, for up to 10 s; try again",
		zh: "集群刚刚启动，正在根据归档检查是否发生回滚，最长 10 秒；请重试",
		ru: "кластер только что запущен и до 10 с сверяется с архивом, чтобы обнаружить откат; повторите запрос",
	})
	InitArchiveHoldsCluster = define2[string, string]("archive.init_holds_cluster", templates{
		en: "the archive of node %[1]s holds a cluster (%[2]s), whose numbers a new cluster would repeat; " +
			"mount the data volume, or run `numero snapshot restore`, or to count from the start, `numero cluster init --force`",
		zh: "节点 %[1]s 的归档中已有一个集群（%[2]s），新集群会重复它的编号；请挂载数据卷，或运行 `numero snapshot restore`；确需从头计数则运行 `numero cluster init --force`",
		ru: "в архиве узла %[1]s есть кластер (%[2]s), и новый кластер повторил бы его номера; " +
			"подключите том с данными, выполните `numero snapshot restore` или, чтобы начать счёт заново, `numero cluster init --force`",
	})
	InitArchiveUnreadable = define2[string, string]("archive.init_unreadable", templates{
		en: "the archive of node %[1]s may hold a cluster, but cannot be read (%[2]s); fix --backup-dir, or run `numero cluster init --force`",
		zh: "节点 %[1]s 的归档中可能已有集群，但无法读取（%[2]s）；请修正 --backup-dir，或运行 `numero cluster init --force`",
		ru: "в архиве узла %[1]s может быть кластер, но архив не читается (%[2]s); исправьте --backup-dir или выполните `numero cluster init --force`",
	})
	CommandNotArchived = define0("archive.command_not_archived", templates{
		en: "the change is committed, but no archive confirmed it within 2 s; a restore would lose it until the archive catches up",
		zh: "更改已提交，但 2 秒内没有任何归档确认；在归档追上之前，还原会丢失此更改",
		ru: "изменение зафиксировано, но ни один архив не подтвердил его за 2 с; пока архив не догонит, восстановление его потеряет",
	})
)
