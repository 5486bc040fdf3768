package catalog

import "net/http"

// statusTitles maps an HTTP status code to the translations of its reason phrase.
var statusTitles = map[int]templates{
	http.StatusBadRequest:                  {zh: "请求无效", ru: "Некорректный запрос"},
	http.StatusUnauthorized:                {zh: "未通过身份验证", ru: "Требуется аутентификация"},
	http.StatusForbidden:                   {zh: "没有权限", ru: "Доступ запрещён"},
	http.StatusNotFound:                    {zh: "未找到", ru: "Не найдено"},
	http.StatusMethodNotAllowed:            {zh: "不支持该方法", ru: "Метод не поддерживается"},
	http.StatusRequestTimeout:              {zh: "请求超时", ru: "Время ожидания истекло"},
	http.StatusConflict:                    {zh: "存在冲突", ru: "Конфликт"},
	http.StatusGone:                        {zh: "内容已删除", ru: "Данные удалены"},
	http.StatusPreconditionFailed:          {zh: "前提条件不满足", ru: "Условие не выполнено"},
	http.StatusRequestEntityTooLarge:       {zh: "内容过大", ru: "Запрос слишком велик"},
	http.StatusUnsupportedMediaType:        {zh: "不支持该编码", ru: "Неподдерживаемое кодирование"},
	http.StatusUnprocessableEntity:         {zh: "无法处理", ru: "Запрос невозможно обработать"},
	http.StatusTooManyRequests:             {zh: "请求过多", ru: "Слишком много запросов"},
	http.StatusRequestHeaderFieldsTooLarge: {zh: "请求头过大", ru: "Заголовки слишком велики"},
	http.StatusInternalServerError:         {zh: "服务器出错", ru: "Сбой сервера"},
	http.StatusServiceUnavailable:          {zh: "服务不可用", ru: "Сервис недоступен"},
}

// GetStatusTitle returns the title of a problem that has an HTTP status code.
func GetStatusTitle(status int, language Language) string {
	title, found := statusTitles[status]
	if !found || language == English {
		return http.StatusText(status)
	}
	return title.selectTemplate(language)
}
