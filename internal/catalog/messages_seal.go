package catalog

// Errors of a cluster that is sealed. The state machine returns them.
var (
	SealedAfterRollback = define0("sealed_after_rollback", templates{
		en: "the cluster is sealed because its data was rolled back, and it would repeat numbers; `numero cluster status` names the member or archive that holds the lost entries",
		zh: "集群已封存：其数据被回滚，继续发号会产生重号；numero cluster status 会指出保存丢失记录的节点或归档",
		ru: "кластер опечатан: его данные откатились, и номера повторились бы; numero cluster status укажет узел или архив с потерянными записями",
	})
	SealedBySuccessor = define1[string]("sealed_by_successor", templates{
		en: "the cluster is sealed because cluster %[1]s has replaced it; send requests to that cluster",
		zh: "集群已封存：集群 %[1]s 已取代它，请将请求发往该集群",
		ru: "кластер опечатан: его заменил кластер %[1]s; отправляйте запросы туда",
	})
	TokenCreationWhileSealed = define0("token_creation_while_sealed", templates{
		en: "while the cluster is sealed, only the root credential can create tokens, because a restore may have undone a revocation",
		zh: "集群封存期间只有 root 凭据可以创建令牌，因为恢复可能已撤销了对某些令牌的吊销",
		ru: "пока кластер опечатан, создавать токены можно только с учётными данными root: восстановление могло отменить отзыв токена",
	})
)
