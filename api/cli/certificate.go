package cli

import (
	"crypto/tls"
	"fmt"
	"sync"
	"time"
)

// certificateLife is how long a certificate is served before its files are read again.
const certificateLife = time.Minute

// serverTLS returns the TLS of a section's port, or nil if it names no certificate. A renewed one
// is picked up without a restart, which would have the whole fleet reconnect.
func (n *Node) serverTLS(section, certFile, keyFile string) (*tls.Config, error) {
	if certFile == "" && keyFile == "" {
		return nil, nil
	}
	if certFile == "" || keyFile == "" {
		return nil, fmt.Errorf("TLS needs both %[1]s.tls_cert and %[1]s.tls_key", section)
	}
	served, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return nil, fmt.Errorf("%[1]s.tls_cert and %[1]s.tls_key: %w", section, err)
	}
	var mu sync.Mutex
	readAt := n.clock()
	return &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		mu.Lock()
		defer mu.Unlock()
		if now := n.clock(); now.Sub(readAt).Abs() >= certificateLife {
			readAt = now
			if renewed, err := tls.LoadX509KeyPair(certFile, keyFile); err == nil {
				served = renewed
			} else {
				n.log.Warn("a certificate could not be read again; the old one stays", "section", section, "error", err)
			}
		}
		return new(served), nil
	}}, nil
}
