package catalog

// choiceLabels maps a value of an enumerated API field to its label in the console.
var choiceLabels = defineLabels("choice.", map[string]templates{
	"true":          {zh: "是", ru: "Да"},
	"false":         {zh: "否", ru: "Нет"},
	"monday":        {zh: "星期一", ru: "Понедельник"},
	"sunday":        {zh: "星期日", ru: "Воскресенье"},
	"never":         {zh: "永不", ru: "Никогда"},
	"hourly":        {zh: "每小时", ru: "Каждый час"},
	"daily":         {zh: "每天", ru: "Каждый день"},
	"weekly":        {zh: "每周", ru: "Каждую неделю"},
	"monthly":       {zh: "每月", ru: "Каждый месяц"},
	"quarterly":     {zh: "每季度", ru: "Каждый квартал"},
	"yearly":        {zh: "每年", ru: "Каждый год"},
	"fiscal_yearly": {zh: "每财年", ru: "Каждый финансовый год"},
	"digits":        {zh: "数字", ru: "Цифры"},
	"letters":       {zh: "英文字母", ru: "Латинские буквы"},
	"upper":         {zh: "大写英文字母", ru: "Заглавные латинские"},
	"lower":         {zh: "小写英文字母", ru: "Строчные латинские"},
	"upper_alnum":   {zh: "大写英文字母和数字", ru: "Заглавные латинские и цифры"},
	"alnum":         {zh: "英文字母和数字", ru: "Латинские буквы и цифры"},
	"restore":       {zh: "从备份还原", ru: "восстановление из копии"},
	"recover":       {zh: "失去多数节点后恢复", ru: "потеря большинства узлов"},
	"final":         {zh: "已生成最终备份", ru: "последняя копия для переезда"},
})

// ChoiceLabel is FieldLabel for a value of an enumerated field, such as the reset "daily".
func ChoiceLabel(value string) Message { return findLabel(choiceLabels, value) }
