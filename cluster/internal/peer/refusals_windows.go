package peer

import "golang.org/x/sys/windows"

var refusalErrors = []error{windows.WSAECONNREFUSED, windows.WSAECONNRESET, windows.WSAECONNABORTED}
