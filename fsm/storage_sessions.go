package fsm

import "math"

// maxSessions bounds the stored sessions. A session resends for seconds at most, and this many other
// processes cannot start and write in that time. Eviction is by count, not by age, so that a clock
// step cannot evict a session early.
const maxSessions = 64

// sessionRecord is a session's last batch, which makes a resend idempotent.
type sessionRecord struct {
	serial  uint64
	index   uint64
	results [][]byte
}

func (o *sessionRecord) pack(p *packer) {
	p.Integer(&o.serial)
	p.Integer(&o.index)
	p.Blobs(&o.results)
}

// sessionStore holds the last batch of each session, which makes a resent batch take effect once.
type sessionStore struct {
	*state
	cache cache[sessionRecord]
}

// registerSession evicts the session with the lowest log index once maxSessions is reached.
func (s *sessionStore) registerSession() {
	if s.meta.SessionCount < maxSessions {
		s.meta.SessionCount++
		return
	}
	s.cache.write()
	oldest, lowest := key(""), uint64(math.MaxUint64)
	for k, data := range s.scanPrefix(tableSession.getPrefix()) {
		if index := parse[sessionRecord](data).index; index < lowest {
			oldest, lowest = k, index
		}
	}
	s.remove(oldest)
	delete(s.cache.entries, oldest)
}
