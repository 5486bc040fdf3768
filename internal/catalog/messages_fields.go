package catalog

// fieldLabels maps the name of an API field to its label in the console.
var fieldLabels = defineLabels("field.", map[string]templates{
	"key":         {zh: "标识", ru: "Ключ"},
	"sequence":    {zh: "序列", ru: "Нумератор"},
	"tenant":      {zh: "租户", ru: "Арендатор"},
	"name":        {zh: "名称", ru: "Название"},
	"description": {zh: "说明", ru: "Описание"},
	"category":    {zh: "分类", ru: "Категория"},
	"namespace":   {zh: "命名空间", ru: "Пространство имён"},
	"format":      {zh: "格式", ru: "Формат"},
	"reset":       {zh: "重置规则", ru: "Сброс счёта"},
	"timezone":    {zh: "时区", ru: "Часовой пояс"},
	"week_start":  {zh: "每周起始日", ru: "Первый день недели"},
	"start":       {zh: "起始值", ru: "Первое значение"},
	"step":        {zh: "步长", ru: "Шаг"},
	"max":         {zh: "上限", ru: "Максимум"},
	"overflow":    {zh: "超过上限时", ru: "После максимума"},
	"max_length":  {zh: "最大长度", ru: "Макс. длина"},
	"past_days":   {zh: "日期最多可倒填的天数", ru: "На сколько дней назад допустима дата"},
	"future_days": {zh: "日期最多可超前的天数", ru: "На сколько дней вперёд допустима дата"},
	"new_scopes":  {zh: "未登记的作用域", ru: "Неизвестные области"},
	"retention":   {zh: "记录保留时长", ru: "Срок хранения записей"},
	"per":         {zh: "分别计数的变量", ru: "Отдельный счёт по"},
	"vars":        {zh: "变量", ru: "Переменные"},
	"scope":       {zh: "作用域", ru: "Область"},
	"count":       {zh: "数量", ru: "Количество"},
	"date":        {zh: "单据日期", ru: "Дата документа"},
	"from":        {zh: "开始日期", ru: "С даты"},
	"to":          {zh: "结束日期", ru: "По дату"},
	"through":     {zh: "截止日期", ru: "По дату включительно"},
	"reference":   {zh: "业务单号", ru: "ID документа"},
	"holder":      {zh: "预留方", ru: "Держатель"},
	"number":      {zh: "编号", ru: "Номер"},
	"last":        {zh: "最后的值", ru: "Последнее значение"},
	"reason":      {zh: "原因", ru: "Причина"},
	"actor":       {zh: "最终用户", ru: "Пользователь"},
	"source":      {zh: "来源", ru: "Источник"},
	"kind":        {zh: "事件", ru: "Событие"},
	"rate":        {zh: "每秒编号数", ru: "Номеров в секунду"},
	"ttl":         {zh: "有效时长", ru: "Срок действия"},
	"skip":        {zh: "跳过数量", ru: "Пропуск"},
})

// defineLabels registers a message for each name, whose English text is that name.
func defineLabels(idPrefix string, labels map[string]templates) map[string]Message {
	messages := make(map[string]Message, len(labels))
	for name, label := range labels {
		label.en = name
		messages[name] = define0(idPrefix+name, label)()
	}
	return messages
}

// FieldLabel returns the name of an API field in English, and its console label
// in other languages. A field without a label keeps its name in every language.
func FieldLabel(field string) Message { return findLabel(fieldLabels, field) }

func findLabel(labels map[string]Message, name string) Message {
	label, found := labels[name]
	if !found {
		return Verbatim(name)
	}
	return label
}
