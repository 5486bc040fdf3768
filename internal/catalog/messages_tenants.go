package catalog

// TenantExists rejects the creation of a tenant whose name is taken.
var TenantExists = define1[string]("tenant_exists", templates{
	en: "tenant %[1]q already exists; choose another name",
	zh: "租户 %[1]q 已存在，请换一个名称",
	ru: "арендатор %[1]q уже существует; выберите другое название",
})
