package wire

import (
	"mime"
	"strings"

	"example.com/numero/api"
)

// HeaderWarning carries a warning that any successful write can have, even one
// without a response body, as "CODE: DETAIL". A DETAIL that is not ASCII is
// encoded as in RFC 2047.
const HeaderWarning = "Numero-Warning"

// FormatWarning returns the value of a HeaderWarning.
func FormatWarning(warning api.Warning) string {
	return warning.Code + ": " + mime.BEncoding.Encode("utf-8", warning.Detail)
}

// ParseWarning is the inverse of FormatWarning. A detail that cannot be decoded is returned as it is.
func ParseWarning(value string) api.Warning {
	code, detail, _ := strings.Cut(value, ": ")
	if decoded, err := new(mime.WordDecoder).DecodeHeader(detail); err == nil {
		detail = decoded
	}
	return api.Warning{Code: code, Detail: detail}
}
