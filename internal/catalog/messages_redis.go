package catalog

// The errors of the Redis protocol and of integer counters.
var (
	RedisAuthRequired = define0("redis_auth_required", templates{
		en: "authentication is required: send AUTH TOKEN, or AUTH TENANT TOKEN",
		zh: "需要认证：请发送 AUTH TOKEN 或 AUTH TENANT TOKEN",
		ru: "требуется аутентификация: отправьте AUTH TOKEN или AUTH TENANT TOKEN",
	})
	RedisCommandTooLarge = define1[int]("redis_command_too_large", templates{
		en: "the command exceeds the limit of %[1]d bytes, so the connection is closed",
		zh: "命令超过 %[1]d 字节的上限，连接已关闭",
		ru: "команда длиннее предела в %[1]d байт, соединение закрыто",
	})
	RedisProtocolError = define1[string]("redis_protocol_error", templates{
		en: "the input is not valid RESP, so the connection is closed: %[1]s",
		zh: "输入不是有效的 RESP，连接已关闭：%[1]s",
		ru: "данные не соответствуют RESP, соединение закрыто: %[1]s",
	})
	RedisInputTimeout = define1[int]("redis_input_timeout", templates{
		en: "AUTH or the rest of a command did not arrive within %[1]d s, so the connection is closed",
		zh: "%[1]d 秒内未收到 AUTH 或命令的剩余部分，连接已关闭",
		ru: "AUTH или конец команды не получены за %[1]d с, соединение закрыто",
	})
	RedisReceivedHTTP = define0("redis_received_http", templates{
		en: "this port speaks the Redis protocol: send HTTP requests to the --http port",
		zh: "此端口使用 Redis 协议：HTTP 请求请发往 --http 端口",
		ru: "этот порт работает по протоколу Redis: запросы HTTP отправляйте на порт --http",
	})
	RedisProtocolUnsupported = define0("redis_protocol_unsupported", templates{
		en: "NOPROTO: the protocol version must be 2 or 3",
		zh: "NOPROTO：协议版本必须是 2 或 3",
		ru: "NOPROTO: версия протокола должна быть 2 или 3",
	})
	RedisUsage = define1[string]("redis_usage", templates{
		en: "wrong arguments; the syntax is %[1]s",
		zh: "参数有误，语法为 %[1]s",
		ru: "неверные аргументы; синтаксис: %[1]s",
	})
	RedisNotAnInteger = define1[string]("redis_not_an_integer", templates{
		en: "%.40[1]q is not a 64-bit integer",
		zh: "%.40[1]q 不是 64 位整数",
		ru: "%.40[1]q не является 64-битным целым числом",
	})
	RedisOptionInvalid = define1[string]("redis_option_invalid", templates{
		en: "option %.40[1]q is unknown or has no value; use COUNT, SCOPE, DATE, REFERENCE, KEY, ACTOR or SOURCE with a value, or VAR with a name and a value",
		zh: "选项 %.40[1]q 未知或缺少值；COUNT、SCOPE、DATE、REFERENCE、KEY、ACTOR、SOURCE 各带一个值，VAR 带名称和值",
		ru: "параметр %.40[1]q неизвестен или не имеет значения; COUNT, SCOPE, DATE, REFERENCE, KEY, ACTOR и SOURCE принимают значение, VAR — имя и значение",
	})
	RedisOptionRepeated = define1[string]("redis_option_repeated", templates{
		en: "option %.80[1]q is given twice",
		zh: "选项 %.80[1]q 出现了两次",
		ru: "параметр %.80[1]q указан дважды",
	})
	RedisClientNameTooLong = define1[int]("redis_client_name_too_long", templates{
		en: "the client name exceeds the limit of %[1]d bytes",
		zh: "客户端名称超过 %[1]d 字节的上限",
		ru: "имя клиента длиннее предела в %[1]d байт",
	})
	RedisDatabaseUnsupported = define0("redis_database_unsupported", templates{
		en: "there is only database 0; select a tenant with AUTH TENANT TOKEN",
		zh: "只有 0 号数据库；请用 AUTH TENANT TOKEN 选择租户",
		ru: "есть только база 0; арендатора выбирайте командой AUTH TENANT TOKEN",
	})
	RedisUnknownCommand = define1[string]("redis_unknown_command", templates{
		en: "unknown command %.40[1]q: Numero stores only counters; use INCR, INCRBY, GET, SETNX or NUMERO.RESERVE, and keep other data in Redis",
		zh: "未知命令 %.40[1]q：Numero 只保存计数器；请使用 INCR、INCRBY、GET、SETNX 或 NUMERO.RESERVE，其他数据请留在 Redis",
		ru: "неизвестная команда %.40[1]q: Numero хранит только счётчики; используйте INCR, INCRBY, GET, SETNX или NUMERO.RESERVE, а прочие данные оставьте в Redis",
	})
	RedisDeleteUnsupported = define1[string]("redis_delete_unsupported", templates{
		en: "%[1]s would let numbers repeat, because a forgotten counter starts again; to count from the start, use another scope, or a sequence with a reset and NUMERO.RESERVE",
		zh: "%[1]s 会让编号重复，因为被删除的计数器会从头开始；如需重新计数，请换一个作用域，或使用带重置规则的序列和 NUMERO.RESERVE",
		ru: "%[1]s привела бы к повтору номеров: удалённый счётчик начинает сначала; для нового счёта возьмите другую область или нумератор со сбросом и NUMERO.RESERVE",
	})
	RedisDecrementUnsupported = define1[string]("redis_decrement_unsupported", templates{
		en: "%[1]s would move a counter back and repeat a number; mark an unused number with `numero void` instead",
		zh: "%[1]s 会使计数器后退并重复编号；未使用的编号请用 `numero void` 作废",
		ru: "%[1]s сдвинула бы счётчик назад и повторила номер; неиспользованный номер аннулируйте командой `numero void`",
	})
	RedisSetUnsupported = define1[string]("redis_set_unsupported", templates{
		en: "%[1]s could move a counter back; use SETNX or SET with NX for an unused counter, or `numero counter advance`",
		zh: "%[1]s 可能使计数器后退；未使用的计数器请用 SETNX 或带 NX 的 SET，否则用 `numero counter advance`",
		ru: "%[1]s может сдвинуть счётчик назад; для нового счётчика используйте SETNX или SET с NX, иначе `numero counter advance`",
	})
	RedisScriptUnsupported = define1[string]("redis_script_unsupported", templates{
		en: "%[1]s is not supported, and INCR needs no script or lock; put formats, resets and limits in the sequence's definition and use NUMERO.RESERVE, or group commands with MULTI",
		zh: "不支持 %[1]s，INCR 也不需要脚本或锁；请把格式、重置规则和上限写入序列定义并使用 NUMERO.RESERVE，或用 MULTI 组合命令",
		ru: "%[1]s не поддерживается, а для INCR не нужны ни скрипт, ни блокировка; задайте формат, сброс и пределы в нумераторе и используйте NUMERO.RESERVE или объедините команды через MULTI",
	})
	RedisNotInTransaction = define1[string]("redis_not_in_transaction", templates{
		en: "%[1]s is not allowed between MULTI and EXEC",
		zh: "MULTI 与 EXEC 之间不能使用 %[1]s",
		ru: "%[1]s недопустима между MULTI и EXEC",
	})
	RedisWithoutMulti = define1[string]("redis_without_multi", templates{
		en: "%[1]s without MULTI",
		zh: "%[1]s 之前没有 MULTI",
		ru: "%[1]s без MULTI",
	})
	RedisTransactionAborted = define0("redis_transaction_aborted", templates{
		en: "EXECABORT: no command was executed, because an earlier one could not be queued",
		zh: "EXECABORT：之前有命令未能入队，因此没有执行任何命令",
		ru: "EXECABORT: ни одна команда не выполнена, так как одну из них не удалось поставить в очередь",
	})
	RedisTransactionTooLarge = define3[int, int, int]("redis_transaction_too_large", templates{
		en: "a transaction is limited to %[1]d commands, %[2]d numbers and %[3]d bytes",
		zh: "一个事务最多包含 %[1]d 条命令、%[2]d 个编号和 %[3]d 字节",
		ru: "пределы транзакции: команд — %[1]d, номеров — %[2]d, байт — %[3]d",
	})
	CounterKeyNotFound = define2[string, string]("counter_key_not_found", templates{
		en: "key %.200[2]q matches no sequence of tenant %[1]q: it must be a sequence's key, or a scoped sequence's key, a colon and the scope; create the sequence first",
		zh: "键 %.200[2]q 与租户 %[1]q 的任何序列都不匹配：它应是序列标识，或“序列标识:作用域”；请先创建序列",
		ru: "ключ %.200[2]q не соответствует ни одному нумератору арендатора %[1]q: это должен быть ключ нумератора либо ключ, двоеточие и область; сначала создайте нумератор",
	})
	CounterKeyAmbiguous = define3[string, string, string]("counter_key_ambiguous", templates{
		en: "key %.200[1]q matches the sequences %[2]q and %[3]q, deleted ones included; name one with NUMERO.RESERVE",
		zh: "键 %.200[1]q 同时匹配序列 %[2]q 和 %[3]q（包括已删除的序列）；请用 NUMERO.RESERVE 指明其中一个",
		ru: "ключ %.200[1]q соответствует нумераторам %[2]q и %[3]q, включая удалённые; укажите один из них в NUMERO.RESERVE",
	})
	CounterValuesRecur = define2[string, string]("counter_values_recur", templates{
		en: "the values of sequence %[1]q are not unique as integers, because it has %[2]s; use NUMERO.RESERVE, which returns the whole number",
		zh: "序列 %[1]q 使用了 %[2]s，其值作为整数并不唯一；请使用返回完整编号的 NUMERO.RESERVE",
		ru: "значения нумератора %[1]q как целые числа не уникальны, так как в нём используется %[2]s; используйте NUMERO.RESERVE, она возвращает весь номер",
	})
	CounterStepNotOne = define2[string, int64]("counter_step_not_one", templates{
		en: "INCRBY needs step 1, and sequence %[1]q has step %[2]d; use INCR, or NUMERO.RESERVE with COUNT",
		zh: "INCRBY 要求步长为 1，而序列 %[1]q 的步长是 %[2]d；请使用 INCR 或带 COUNT 的 NUMERO.RESERVE",
		ru: "для INCRBY нужен шаг 1, а у нумератора %[1]q шаг %[2]d; используйте INCR или NUMERO.RESERVE с COUNT",
	})
	CounterRunBlocked = define2[string, int64]("counter_run_blocked", templates{
		en: "sequence %[1]q has no run of %[2]d free values near its counter, because of claimed numbers; ask for fewer, or advance the counter past them",
		zh: "由于存在已占用的编号，序列 %[1]q 的计数器附近没有连续 %[2]d 个空闲值；请减少数量，或把计数器推进到它们之后",
		ru: "из-за занятых номеров рядом со счётчиком нумератора %[1]q нет свободного отрезка длиной %[2]d; запросите меньше или сдвиньте счётчик за них",
	})
)
