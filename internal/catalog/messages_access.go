package catalog

// Errors and warnings of authentication, authorization, rate limits and token management.
var (
	TokenMissing = define0("access.token_missing", templates{
		en: "send a token in the header Authorization: Bearer TOKEN; `numero token create` makes one",
		zh: "请在请求头 Authorization: Bearer TOKEN 中提供令牌；可用 `numero token create` 创建",
		ru: "передайте токен в заголовке Authorization: Bearer TOKEN; его создаёт команда `numero token create`",
	})
	TokenUnknown = define0("access.token_unknown", templates{
		en: "the token is not known: it is mistyped, was revoked, or belongs to another cluster",
		zh: "令牌无效：可能输入有误、已被吊销，或属于其他集群",
		ru: "токен неизвестен: он введён с ошибкой, отозван или принадлежит другому кластеру",
	})
	CallerTokenRevoked = define0("access.caller_token_revoked", templates{
		en: "the token was revoked",
		zh: "令牌已被吊销",
		ru: "токен отозван",
	})
	CallerTokenExpired = define0("access.caller_token_expired", templates{
		en: "the token has expired",
		zh: "令牌已过期",
		ru: "срок действия токена истёк",
	})
	RoleInsufficient = define2[string, string]("access.role_insufficient", templates{
		en: "the token's role is %[1]s, and this call needs %[2]s",
		zh: "令牌的角色是 %[1]s，此操作需要 %[2]s",
		ru: "роль токена — %[1]s, а для этой операции нужна роль %[2]s",
	})
	UnboundTokenRequired = define0("access.unbound_token_required", templates{
		en: "this call needs a token that is bound to no tenant, sequence or scope",
		zh: "此操作需要不限定租户、序列和作用域的令牌",
		ru: "для этой операции нужен токен без привязки к арендатору, нумератору или области",
	})
	TokenBoundToTenant = define1[string]("access.token_bound_to_tenant", templates{
		en: "the token is bound to tenant %[1]q",
		zh: "令牌仅限用于租户 %[1]q",
		ru: "токен привязан к арендатору %[1]q",
	})
	TokenBoundToSequences = define1[string]("access.token_bound_to_sequences", templates{
		en: "the token is bound to the sequences %[1]q",
		zh: "令牌仅限用于序列 %[1]q",
		ru: "токен привязан к нумераторам %[1]q",
	})
	CountAboveRate = define2[int, int64]("access.count_above_rate", templates{
		en: "the token may reserve %[1]d numbers a second, and this call asks for %[2]d at once",
		zh: "令牌每秒最多取 %[1]d 个编号，而此请求一次要取 %[2]d 个",
		ru: "токену разрешено номеров в секунду: %[1]d, а запрошено сразу %[2]d",
	})
	RateExceeded = define1[int]("access.rate_exceeded", templates{
		en: "the token may reserve %[1]d numbers a second; slow down",
		zh: "令牌每秒最多取 %[1]d 个编号，请降低请求频率",
		ru: "токену разрешено номеров в секунду: %[1]d; уменьшите частоту запросов",
	})
	HoldTokenReference = define0("access.hold_token_reference", templates{
		en: "a hold token cannot look up a reference",
		zh: "预留令牌不能查询业务单号",
		ru: "токен для бронирования не может искать по ID документа",
	})
	HoldTokenDate = define0("access.hold_token_date", templates{
		en: "a hold token cannot set date; omit it, or use a token with the role reserve",
		zh: "预留令牌不能指定单据日期；请去掉日期，或改用可取号的令牌",
		ru: "токен для бронирования не может задавать дату документа; уберите её или возьмите токен с правом выдачи",
	})
	HoldTokenTTL = define1[string]("access.hold_token_ttl", templates{
		en: "a hold token may set ttl to %[1]s at most; a longer hold needs a token with the role reserve",
		zh: "预留令牌的预留时长最多为 %[1]s；更长的预留需要可取号的令牌",
		ru: "токен для бронирования задаёт срок не больше %[1]s; для большего срока нужен токен с правом выдачи",
	})
	RoleUnknown = define0("access.role_unknown", templates{
		en: "role must be hold, read, reserve, manage or admin",
		zh: "角色必须是 hold、read、reserve、manage 或 admin",
		ru: "роль должна быть hold, read, reserve, manage или admin",
	})
	TokenNameReserved = define1[string]("access.token_name_reserved", templates{
		en: "the ledger keeps the name %[1]q for callers without a token; pick another",
		zh: "名称 %[1]q 在台账中专指没有令牌的调用方，请换一个",
		ru: "название %[1]q в журнале обозначает вызовы без токена; выберите другое",
	})
	SequencePatternInvalid = define0("access.sequence_pattern_invalid", templates{
		en: "sequence must be a key in which * stands for any text, such as orders-*",
		zh: "序列必须是一个标识，其中 * 代表任意文本，例如 orders-*",
		ru: "укажите ключ нумератора, где * означает любой текст, например orders-*",
	})
	TokenWiderThanCreator = define0("access.token_wider_than_creator", templates{
		en: "a token cannot make one with a wider tenant, sequence pattern, list of scopes, rate or lifetime than its own",
		zh: "新令牌的租户、序列范围、作用域、每秒编号数和有效期都不能超出当前令牌",
		ru: "новый токен не может быть шире текущего по арендатору, нумераторам, областям, числу номеров в секунду или сроку действия",
	})
	TokenExpiryInherited = define1[string]("access.token_expiry_inherited", templates{
		en: "the token expires at %[1]s, because the token that created it expires then",
		zh: "新令牌的有效期至 %[1]s，与创建它的令牌相同",
		ru: "новый токен истекает %[1]s, как и токен, которым он создан",
	})
	TokenRateInherited = define1[int]("access.token_rate_inherited", templates{
		en: "the token has rate=%[1]d, because the token that created it has that rate",
		zh: "新令牌的每秒编号数为 %[1]d，与创建它的令牌相同",
		ru: "номеров в секунду у нового токена: %[1]d, как и у токена, которым он создан",
	})
	TokenIDUnknown = define0("access.token_id_unknown", templates{
		en: "there is no token with that id; GET /v1/tokens lists the ids",
		zh: "没有这个令牌；GET /v1/tokens 可列出全部令牌",
		ru: "такого токена нет; список выдаёт GET /v1/tokens",
	})
	TenantDeletionForbidden = define0("access.tenant_deletion_forbidden", templates{
		en: "deleting a tenant needs a token that reaches all of it",
		zh: "删除租户需要能访问其全部序列的令牌",
		ru: "чтобы удалить арендатора, нужен токен с доступом ко всем его нумераторам",
	})
	DefaultTenantPermanent = define0("access.default_tenant_permanent", templates{
		en: `tenant "default" cannot be deleted, because requests that name no tenant use it; delete its sequences instead`,
		zh: `租户 "default" 不能删除，未指定租户的请求都使用它；请改为删除其中的序列`,
		ru: `арендатора "default" удалить нельзя: к нему относятся запросы без арендатора; удалите его нумераторы`,
	})
	TenantDeletedDuringRequest = define1[string]("access.tenant_deleted_during_request", templates{
		en: "tenant %[1]q was deleted",
		zh: "租户 %[1]q 已被删除",
		ru: "арендатор %[1]q удалён",
	})
)
