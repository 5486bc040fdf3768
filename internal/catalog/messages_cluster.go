package catalog

// Errors of requests that change a cluster's membership or leader.
var (
	UnknownMember = define2[string, string]("cluster.unknown_member", templates{
		en: "no member is named %[1]q; the members are %[2]s",
		zh: "没有名为 %[1]q 的节点；现有节点：%[2]s",
		ru: "узла с именем %[1]q нет; узлы кластера: %[2]s",
	})
	ClusterChangeOutcomeUnknown = define1[string]("cluster.change_outcome_unknown", templates{
		en: "the change may or may not have been made (%[1]s); check `numero cluster status`",
		zh: "无法确定变更是否已生效（%[1]s）；请查看 `numero cluster status`",
		ru: "неизвестно, выполнено ли изменение (%[1]s); проверьте `numero cluster status`",
	})
	MemberCannotLead = define1[string]("cluster.member_cannot_lead", templates{
		en: "%[1]s cannot lead now: it is down, stopping or still catching up",
		zh: "%[1]s 目前无法成为主节点：它已宕机、正在停止或仍在同步",
		ru: "%[1]s сейчас не может стать лидером: узел недоступен, останавливается или ещё синхронизируется",
	})
	NoMemberCanLead = define0("cluster.no_member_can_lead", templates{
		en: "no other member can lead now: each is down, stopping or still catching up",
		zh: "目前没有其他节点能成为主节点：它们均已宕机、正在停止或仍在同步",
		ru: "сейчас лидером не может стать ни один другой узел: они недоступны, останавливаются или ещё синхронизируются",
	})
	LeadershipTransferFailed = define2[string, string]("cluster.leadership_transfer_failed", templates{
		en: "%[1]s did not take over (%[2]s); try again",
		zh: "%[1]s 未能接任主节点（%[2]s）；请重试",
		ru: "%[1]s не стал лидером (%[2]s); повторите попытку",
	})
	NodeWasRemoved = define3[string, string, string]("cluster.node_was_removed", templates{
		en: "node %[1]s was removed from cluster %[2]s; to add it again, empty %[3]s and start it with --join",
		zh: "节点 %[1]s 已从集群 %[2]s 中移除；如需重新加入，请清空 %[3]s 并使用 --join 启动",
		ru: "узел %[1]s удалён из кластера %[2]s; чтобы вернуть его, очистите %[3]s и запустите с --join",
	})
	OnlyVotingMember = define1[string]("cluster.only_voting_member", templates{
		en: "%[1]s is the only voting member; to end the cluster, stop it",
		zh: "%[1]s 是唯一有投票权的节点；如需结束集群，请直接停止它",
		ru: "%[1]s — единственный голосующий узел; чтобы завершить работу кластера, остановите его",
	})
	RemovalWouldLoseQuorum = define3[string, int, int]("cluster.removal_would_lose_quorum", templates{
		en: "removing %[1]s would lose the quorum: only %[2]d of the other %[3]d voters are up; bring back or remove the ones that are down first",
		zh: "移除 %[1]s 将失去多数派：其余 %[3]d 个投票节点中只有 %[2]d 个在线；请先恢复或移除已宕机的节点",
		ru: "без %[1]s не будет кворума: из остальных голосующих узлов (%[3]d) работает только %[2]d; сначала верните или удалите недоступные",
	})
	NodeNameTaken = define1[string]("cluster.node_name_taken", templates{
		en: "a running member of the cluster is already named %[1]s; give the new node another --name",
		zh: "集群中已有名为 %[1]s 的节点在运行；请为新节点指定其他 --name",
		ru: "в кластере уже работает узел с именем %[1]s; задайте новому узлу другое --name",
	})
)

// Errors of requests that create or join a cluster.
var (
	NodeAlreadyInCluster = define2[string, string]("cluster.node_already_in_cluster", templates{
		en: "node %[1]s is already in cluster %[2]s, so there is nothing to init; empty nodes join it by themselves",
		zh: "节点 %[1]s 已在集群 %[2]s 中，无需初始化；空节点会自动加入",
		ru: "узел %[1]s уже входит в кластер %[2]s, инициализация не нужна; пустые узлы присоединятся сами",
	})
	InitAlreadyRunning = define1[string]("cluster.init_already_running", templates{
		en: "node %[1]s is starting a cluster at this moment",
		zh: "节点 %[1]s 正在创建集群",
		ru: "узел %[1]s сейчас создаёт кластер",
	})
	InitNeedsEveryJoinAddress = define1[Message]("cluster.init_needs_every_join_address", templates{
		en: "every --join address must answer before a cluster starts, in case it has one already: %[1]s",
		zh: "创建集群前每个 --join 地址都必须响应，以防其已属于某个集群：%[1]s",
		ru: "перед созданием кластера должны ответить все адреса из --join, так как там уже может быть кластер: %[1]s",
	})
	RaftPortUnreachable = define2[string, string]("cluster.raft_port_unreachable", templates{
		en: "node %[1]s gossips, but its Raft port %[2]s does not answer; check that address",
		zh: "节点 %[1]s 的 gossip 正常，但其 Raft 端口 %[2]s 没有响应；请检查该地址",
		ru: "узел %[1]s доступен по gossip, но его порт Raft %[2]s не отвечает; проверьте этот адрес",
	})
	InvalidPeerAddress = define2[string, string]("cluster.invalid_peer_address", templates{
		en: "the address %[1]q is not valid: write it as host:port, such as %[2]s",
		zh: "地址 %[1]q 无效：请写成“主机:端口”，例如 %[2]s",
		ru: "недопустимый адрес %[1]q: укажите хост:порт, например %[2]s",
	})
	JoinAddressIsOwn = define1[string]("cluster.join_address_is_own", templates{
		en: "%[1]s is this node's own address; name the other node",
		zh: "%[1]s 是当前节点自己的地址；请指定另一个节点",
		ru: "%[1]s — адрес этого узла; укажите другой узел",
	})
	JoinNotFinished = define0("cluster.join_not_finished", templates{
		en: "the nodes found each other, but no leader has added the new node yet; check `numero cluster status` and the leader's log",
		zh: "节点已互相发现，但主节点尚未添加新节点；请查看 `numero cluster status` 和主节点日志",
		ru: "узлы нашли друг друга, но лидер ещё не добавил новый узел; проверьте `numero cluster status` и лог лидера",
	})
	JoinWrongSecret = define1[string]("cluster.join_wrong_secret", templates{
		en: "cannot join %[1]s: it has a different secret; give every node the same --secret-file",
		zh: "无法加入 %[1]s：其密钥不同；请为所有节点指定相同的 --secret-file",
		ru: "не удаётся присоединиться к %[1]s: у него другой секрет; задайте всем узлам один --secret-file",
	})
	JoinOtherCluster = define4[string, string, string, string]("cluster.join_other_cluster", templates{
		en: "cannot join %[1]s: it is in another cluster: node %[2]s belongs to cluster %[3]s and this node to %[4]s; to move a node, empty its data directory first",
		zh: "无法加入 %[1]s：节点 %[2]s 属于集群 %[3]s，而当前节点属于 %[4]s；如需迁移节点，请先清空其数据目录",
		ru: "не удаётся присоединиться к %[1]s: узел %[2]s входит в кластер %[3]s, а этот узел — в %[4]s; чтобы перенести узел, сначала очистите его каталог данных",
	})
	JoinUnreachable = define2[string, string]("cluster.join_unreachable", templates{
		en: "cannot join %[1]s: no node's gossip port answers there (%[2]s); check the address, and that the node is running",
		zh: "无法加入 %[1]s：该地址没有 gossip 端口响应（%[2]s）；请检查地址以及节点是否在运行",
		ru: "не удаётся присоединиться к %[1]s: порт gossip не отвечает (%[2]s); проверьте адрес и запущен ли узел",
	})
)

// MemberDiverged is the error of every request to a member that holds entries which its cluster lost.
var MemberDiverged = define1[string]("cluster.member_diverged", templates{
	en: "node %[1]s has stopped serving because it holds committed entries that the other members lost in a rollback; keep its data directory, and see `numero cluster status`",
	zh: "节点 %[1]s 已停止服务：它保存着其他节点因回滚而丢失的已提交记录；请保留其数据目录，并查看 `numero cluster status`",
	ru: "узел %[1]s не обслуживает запросы: на нём есть подтверждённые записи, которые остальные узлы потеряли при откате; сохраните его каталог данных и проверьте `numero cluster status`",
})
