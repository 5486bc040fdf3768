package loadgen

func init() {
	drivers["epoll"] = func(address string, newProtocol func() Protocol) Driver {
		return NewEpollDriver(address, testCallerCount, newProtocol(), nil)
	}
}
