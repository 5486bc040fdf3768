package catalog

// Errors of the HTTP protocol and of JSON decoding. They name JSON fields in every language, because only programs send these.
var (
	HostNotLoopback = define1[string]("http.host_not_loopback", templates{
		en: "a node without tokens answers only at localhost or a loopback address, not at %.100[1]q",
		zh: "不使用令牌的节点只能通过 localhost 或回环地址访问，不能通过 %.100[1]q",
		ru: "узел без токенов отвечает только по localhost или loopback-адресу, но не по %.100[1]q",
	})
	OriginForbidden = define0("http.origin_forbidden", templates{
		en: "a node without tokens does not answer pages of other origins",
		zh: "不使用令牌的节点不响应其他来源的网页",
		ru: "узел без токенов не отвечает страницам других сайтов",
	})
	RouteUnknown = define1[string]("http.route_unknown", templates{
		en: "there is no call at %.200[1]q; /openapi.yaml lists them",
		zh: "路径 %.200[1]q 没有对应的接口；接口列表见 /openapi.yaml",
		ru: "по пути %.200[1]q нет операции; список есть в /openapi.yaml",
	})
	MethodNotAllowed = define2[string, string]("http.method_not_allowed", templates{
		en: "%.20[1]s is not allowed on this path; use %[2]s",
		zh: "此路径不支持 %.20[1]s；请使用 %[2]s",
		ru: "метод %.20[1]s для этого пути не поддерживается; используйте %[2]s",
	})
	PathInvalid = define1[string]("http.path_invalid", templates{
		en: "the path is not valid: %[1]s",
		zh: "路径无效：%[1]s",
		ru: "некорректный путь: %[1]s",
	})
	QueryInvalid = define1[string]("http.query_invalid", templates{
		en: "the query is not valid: %[1]s",
		zh: "查询字符串无效：%[1]s",
		ru: "некорректная строка запроса: %[1]s",
	})
	QueryNotAccepted = define1[string]("http.query_not_accepted", templates{
		en: "unknown query parameter %.80[1]q: this call takes none, and reads its fields from a JSON body",
		zh: "未知的查询参数 %.80[1]q：此接口不接受查询参数，字段应放在 JSON 请求体中",
		ru: "неизвестный параметр %.80[1]q: операция не принимает параметров и читает поля из тела JSON",
	})
	QueryParameterUnknown = define2[string, string]("http.query_parameter_unknown", templates{
		en: "unknown query parameter %.80[1]q: this call takes %[2]s",
		zh: "未知的查询参数 %.80[1]q：此接口接受 %[2]s",
		ru: "неизвестный параметр %.80[1]q: операция принимает %[2]s",
	})
	QueryParameterRepeated = define1[string]("http.query_parameter_repeated", templates{
		en: "%[1]s is given twice",
		zh: "参数 %[1]s 出现了两次",
		ru: "параметр %[1]s указан дважды",
	})
	QueryParameterNotEither = define3[string, string, string]("http.query_parameter_not_either", templates{
		en: "%[1]s must be %[2]s or %[3]s",
		zh: "参数 %[1]s 必须是 %[2]s 或 %[3]s",
		ru: "параметр %[1]s должен быть %[2]s или %[3]s",
	})
	IdempotencyKeyInvalid = define0("http.idempotency_key_invalid", templates{
		en: "send one Idempotency-Key that is not empty, or none",
		zh: "Idempotency-Key 最多只能有一个，且不能为空",
		ru: "передайте один непустой Idempotency-Key или не передавайте его",
	})
	IdempotencyKeyPerCall = define0("http.idempotency_key_per_call", templates{
		en: "here each call has its own idempotency_key: leave out the header",
		zh: "此接口的每一项都有自己的 idempotency_key，请去掉该请求头",
		ru: "здесь у каждого элемента свой idempotency_key: уберите заголовок",
	})
	IfMatchWeak = define0("http.if_match_weak", templates{
		en: "If-Match has only weak entity tags, which never match; send the revision in quotes, without W/",
		zh: "If-Match 中只有弱实体标签，永远不会匹配；请发送带引号的版本号，不加 W/",
		ru: "в If-Match только слабые метки, а они никогда не совпадают; передайте версию в кавычках, без W/",
	})
	RequestMalformed = define0("http.request_malformed", templates{
		en: "the request is not valid HTTP/1.1",
		zh: "请求不是有效的 HTTP/1.1",
		ru: "запрос не соответствует HTTP/1.1",
	})
	RequestTimedOut = define0("http.request_timed_out", templates{
		en: "the request did not arrive in time; send it again",
		zh: "请求未能及时送达，请重新发送",
		ru: "запрос не пришёл вовремя; отправьте его снова",
	})
	HeadersTooLarge = define1[int]("http.headers_too_large", templates{
		en: "the URL and headers are larger than %[1]d KiB",
		zh: "URL 和请求头超过 %[1]d KiB",
		ru: "URL и заголовки больше %[1]d КиБ",
	})
	BodyTooLarge = define1[int]("http.body_too_large", templates{
		en: "the body is larger than %[1]d MiB; split the call",
		zh: "请求体超过 %[1]d MiB，请拆分请求",
		ru: "тело запроса больше %[1]d МиБ; разбейте запрос на части",
	})
	BodyTruncated = define0("http.body_truncated", templates{
		en: "the body did not arrive whole",
		zh: "请求体不完整",
		ru: "тело запроса пришло не полностью",
	})
	BodyEncoded = define1[string]("http.body_encoded", templates{
		en: "the body has Content-Encoding %.40[1]q; send it uncompressed",
		zh: "请求体使用了 %.40[1]q 编码；请发送未压缩的内容",
		ru: "тело запроса сжато как %.40[1]q; отправьте его без сжатия",
	})
	JSONSyntaxError = define2[int64, string]("http.json_syntax_error", templates{
		en: "the body is not valid JSON at byte %[1]d: %[2]s",
		zh: "请求体在第 %[1]d 字节处不是有效的 JSON：%[2]s",
		ru: "ошибка JSON в теле запроса, байт %[1]d: %[2]s",
	})
	JSONInvalid = define1[string]("http.json_invalid", templates{
		en: "the body is not valid JSON: %[1]s",
		zh: "请求体不是有效的 JSON：%[1]s",
		ru: "тело запроса — некорректный JSON: %[1]s",
	})
	JSONNotObject = define0("http.json_not_object", templates{
		en: "the body must be a JSON object",
		zh: "请求体必须是 JSON 对象",
		ru: "тело запроса должно быть объектом JSON",
	})
	JSONFieldRepeated = define1[string]("http.json_field_repeated", templates{
		en: "the field %[1]q is given twice",
		zh: "字段 %[1]q 出现了两次",
		ru: "поле %[1]q указано дважды",
	})
	JSONFieldUnknown = define2[string, string]("http.json_field_unknown", templates{
		en: "unknown field %[1]q; the fields here are %[2]s",
		zh: "未知字段 %[1]q；可用字段为 %[2]s",
		ru: "неизвестное поле %[1]q; допустимые поля: %[2]s",
	})
	JSONFieldOutOfRange = define1[Message]("http.json_field_out_of_range", templates{
		en: "%[1]s is out of range",
		zh: "%[1]s超出范围",
		ru: "%[1]s: значение вне допустимого диапазона",
	})
	JSONFieldWrongType = define2[Message, Message]("http.json_field_wrong_type", templates{
		en: "%[1]s must be %[2]s",
		zh: "%[1]s必须是%[2]s",
		ru: "%[1]s: ожидается %[2]s",
	})
	JSONTypeString = define0("http.json_type_string", templates{
		en: "a string, in quotes",
		zh: "带引号的字符串",
		ru: "строка в кавычках",
	})
	JSONTypeBoolean = define0("http.json_type_boolean", templates{
		en: "true or false",
		zh: "true 或 false",
		ru: "true или false",
	})
	JSONTypeInteger = define0("http.json_type_integer", templates{
		en: "a whole number",
		zh: "整数",
		ru: "целое число",
	})
	JSONTypeNumber = define0("http.json_type_number", templates{
		en: "a number",
		zh: "数字",
		ru: "число",
	})
	JSONTypeArray = define0("http.json_type_array", templates{
		en: "an array",
		zh: "数组",
		ru: "массив",
	})
	JSONTypeObject = define0("http.json_type_object", templates{
		en: "an object",
		zh: "对象",
		ru: "объект",
	})
	JSONTypeOther = define0("http.json_type_other", templates{
		en: "of another type",
		zh: "其他类型",
		ru: "значение другого типа",
	})
	JSONTypeValue = define0("http.json_type_value", templates{
		en: "a whole number up to 9223372036854775807",
		zh: "不超过 9223372036854775807 的整数",
		ru: "целое число не больше 9223372036854775807",
	})
	JSONTypeDuration = define0("http.json_type_duration", templates{
		en: `a positive duration such as "90s", "30m", "12h" or "90d", of at most 100 years`,
		zh: `正的时长，例如 "90s"、"30m"、"12h" 或 "90d"，最长 100 年`,
		ru: `положительная длительность, например "90s", "30m", "12h" или "90d", не больше 100 лет`,
	})
	PreviewVariablesMixed = define0("http.preview_variables_mixed", templates{
		en: `vars must hold only values or only rules; to give both, put the definition under "definition"`,
		zh: `vars 只能全是取值或全是规则；两者都需要时，请把定义放在 "definition" 下`,
		ru: `в vars должны быть только значения или только правила; чтобы передать и то и другое, поместите настройки в "definition"`,
	})
	ProfileSecondsInvalid = define1[int]("http.profile_seconds_invalid", templates{
		en: "seconds must be a number, and may be %[1]d at most",
		zh: "seconds 必须是数字，且不超过 %[1]d",
		ru: "seconds должно быть числом не больше %[1]d",
	})
)
