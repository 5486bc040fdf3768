package listener

import (
	"bytes"
	"crypto/tls"
	"log/slog"
	"sync"
	"time"
)

const certificateCheckInterval = time.Second

// certificateFiles reloads a certificate and its key from disk. It reads the
// contents, so it detects a rewrite, a rename and a swapped symlink alike.
type certificateFiles struct {
	certFile, keyFile string
	logger            *slog.Logger

	mu          sync.Mutex
	certificate *tls.Certificate
	lastCheck   time.Time
	lastFailure string
}

// getCurrent returns the newest pair that could be loaded. A renewal writes the two
// files one after the other, so a pair that does not match is not fatal.
func (f *certificateFiles) getCurrent() *tls.Certificate {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.lastCheck) < certificateCheckInterval {
		return f.certificate
	}
	previous := f.certificate
	if err := f.load(); err != nil {
		if err.Error() != f.lastFailure {
			f.lastFailure = err.Error()
			f.logger.Warn("cannot reload the TLS certificate; keeping the old one", "file", f.certFile, "error", err)
		}
	} else if !bytes.Equal(previous.Leaf.Raw, f.certificate.Leaf.Raw) {
		f.logger.Info("reloaded the TLS certificate", "file", f.certFile, "expires", f.certificate.Leaf.NotAfter)
	}
	return f.certificate
}

func (f *certificateFiles) load() error {
	f.lastCheck = time.Now()
	certificate, err := tls.LoadX509KeyPair(f.certFile, f.keyFile)
	if err != nil {
		return err
	}
	f.certificate, f.lastFailure = &certificate, ""
	return nil
}
