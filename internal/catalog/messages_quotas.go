package catalog

// The errors and details of quotas and erasure.
var (
	TokenQuotaFull = define1[int]("token_quota_full", templates{
		en: "the limit of %[1]d tokens for one tenant is reached: revoke some",
		zh: "已达到每个租户 %[1]d 个令牌的上限：请吊销一些",
		ru: "достигнут предел токенов на одного арендатора (%[1]d): отзовите часть из них",
	})
	HoldQuotaFull = define1[int64]("hold_quota_full", templates{
		en: "the token has reached its limit of %[1]d live holds: confirm one, or retry after one has expired",
		zh: "该令牌已达到 %[1]d 个有效预留的上限：请确认其中一个，或等有预留过期后重试",
		ru: "токен достиг предела действующих броней (%[1]d): подтвердите одну из них или повторите, когда какая-нибудь истечёт",
	})
	StatusTextErased = define0("status_text_erased", templates{
		en: "its value was issued, but the variables of that number were erased, so it may be another number",
		zh: "它的值已发出，但该编号的变量已被抹除，因此可能是另一个编号",
		ru: "его значение выдано, но переменные того номера стёрты, поэтому это может быть другой номер",
	})
	StatusValueOfErasedNumber = define0("status_value_of_erased_number", templates{
		en: "its value went to another number, whose text was erased",
		zh: "它的值已用于另一个编号，该编号的文本已被抹除",
		ru: "его значение получил другой номер, текст которого стёрт",
	})
	VoidErasedNumber = define1[string]("void_erased_number", templates{
		en: "%[1]q cannot be voided: the variables of the number with its value were erased, so that may be another number",
		zh: "无法作废 %[1]q：使用该值的编号的变量已被抹除，它可能是另一个编号",
		ru: "номер %[1]q нельзя аннулировать: переменные номера с этим значением стёрты, и это может быть другой номер",
	})
)
