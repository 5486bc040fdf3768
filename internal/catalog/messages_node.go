package catalog

// Errors about the state of the node that serves a request.
var (
	InternalError = define0("node.internal_error", templates{
		en: "the node failed; its log has the cause under this request id",
		zh: "节点出错；原因记录在节点日志中，可按此请求 ID 查找",
		ru: "сбой узла; причина записана в его логе под этим ID запроса",
	})
	NodeBusy = define1[Message]("node.node_busy", templates{
		en: "the node is at its limit of %[1]s; retry after 1s",
		zh: "节点的%[1]s已达上限，请 1 秒后重试",
		ru: "узел исчерпал лимит: %[1]s; повторите через секунду",
	})
	ResourceBuffers = define0("node.resource_buffers", templates{
		en: "request buffer memory",
		zh: "请求缓冲内存",
		ru: "память для запросов",
	})
	ResourceBacklog = define0("node.resource_backlog", templates{
		en: "numbers that wait to be formatted",
		zh: "待生成编号数",
		ru: "номера в очереди на формирование",
	})
	ResourceCommands = define0("node.resource_commands", templates{
		en: "queued writes of one tenant",
		zh: "单个租户的排队写入量",
		ru: "очередь записи одного арендатора",
	})
	ResourceViews = define0("node.resource_views", templates{
		en: "concurrent reads",
		zh: "并发读取数",
		ru: "одновременные чтения",
	})
	ResourceAnalyses = define0("node.resource_analyses", templates{
		en: "concurrent definition checks",
		zh: "并发定义检查数",
		ru: "одновременные проверки настроек",
	})
	AnalysisTimedOut = define1[string]("node.analysis_timed_out", templates{
		en: "the comparison with the earlier formats of this sequence and its namespace exceeded %[1]s; start the format with a literal prefix of its own, or use a new key or a smaller namespace",
		zh: "与此序列及其命名空间中已用格式的比较超过了 %[1]s；请让格式以独有的固定前缀开头，或改用新的标识或更小的命名空间",
		ru: "сравнение с прежними форматами нумератора и его пространства имён длилось дольше %[1]s; начните формат с собственного постоянного префикса либо возьмите новый ключ или меньшее пространство имён",
	})
	TooManyBackups = define1[int]("node.too_many_backups", templates{
		en: "this node is sending %[1]d backups already; try again later",
		zh: "此节点已在发送 %[1]d 份备份，请稍后重试",
		ru: "узел уже передаёт резервные копии (%[1]d); повторите позже",
	})
	StaleRetriesExhausted = define0("node.stale_retries_exhausted", templates{
		en: "the sequence or its namespace keeps changing under this call; try again",
		zh: "序列或其命名空间在处理请求期间不断变化，请重试",
		ru: "нумератор или его пространство имён постоянно меняются во время запроса; повторите",
	})
	RequestCanceled = define0("node.request_canceled", templates{
		en: "the request was canceled or timed out before it took effect",
		zh: "请求在生效前已被取消或超时",
		ru: "запрос отменён или просрочен до выполнения",
	})
	NodeHasNoLeader = define0("node.node_has_no_leader", templates{
		en: "the cluster has no leader; try again, and check that most of its nodes are up",
		zh: "集群没有主节点；请重试，并确认多数节点在运行",
		ru: "в кластере нет лидера; повторите и проверьте, что большинство узлов работает",
	})
	NodeOutcomeUnknown = define0("node.node_outcome_unknown", templates{
		en: "the call may or may not have taken effect; retry it with the same idempotency key",
		zh: "无法确定请求是否已生效；请用同一个幂等键重试",
		ru: "неизвестно, выполнен ли запрос; повторите его с тем же ключом идемпотентности",
	})
	NodeQueueFull = define0("node.node_queue_full", templates{
		en: "too many calls are waiting; try again shortly",
		zh: "等待中的请求过多，请稍后重试",
		ru: "слишком много запросов в очереди; повторите чуть позже",
	})
	NodeCommandTooLarge = define0("node.node_command_too_large", templates{
		en: "the call is too large; split it",
		zh: "请求过大，请拆分",
		ru: "запрос слишком велик; разбейте его на части",
	})
	NodeHasNoCluster = define0("node.node_has_no_cluster", templates{
		en: "this node is in no cluster yet; run `numero cluster init` once, or `numero cluster join`",
		zh: "此节点尚未加入集群；请运行一次 `numero cluster init`，或运行 `numero cluster join`",
		ru: "узел ещё не в кластере; выполните один раз `numero cluster init` или `numero cluster join`",
	})
	NodeRemoved = define0("node.node_removed", templates{
		en: "this node was removed from its cluster",
		zh: "此节点已被移出集群",
		ru: "узел исключён из кластера",
	})
	NodeStopping = define0("node.node_stopping", templates{
		en: "this node is stopping; call another",
		zh: "此节点正在停止，请改用其他节点",
		ru: "узел останавливается; обратитесь к другому",
	})
	NodeUpgradePending = define0("node.node_upgrade_pending", templates{
		en: "a member runs a version too old for this call; finish upgrading every node",
		zh: "有节点的版本过旧，不支持此操作；请先升级全部节点",
		ru: "версия одного из узлов слишком стара для этой операции; обновите все узлы",
	})
	NodeCatchingUp = define0("node.node_catching_up", templates{
		en: "this node is still catching up with the leader; try again, or call another",
		zh: "此节点仍在与主节点同步；请重试或改用其他节点",
		ru: "узел ещё догоняет лидера; повторите или обратитесь к другому",
	})
)
