package model

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
)

// ClientTLS turns a section's settings tls and tls_ca into how to reach its server: nil for no TLS.
func ClientTLS(section string, on bool, caFile string) (*tls.Config, error) {
	switch {
	case !on && caFile != "":
		return nil, fmt.Errorf("%[1]s.tls_ca: it needs %[1]s.tls to be true", section)
	case !on:
		return nil, nil
	}
	trust := &tls.Config{MinVersion: tls.VersionTLS12}
	if caFile == "" {
		return trust, nil
	}
	roots, err := os.ReadFile(caFile)
	if err != nil {
		return nil, fmt.Errorf("%s.tls_ca: %w", section, err)
	}
	if trust.RootCAs = x509.NewCertPool(); !trust.RootCAs.AppendCertsFromPEM(roots) {
		return nil, fmt.Errorf("%s.tls_ca: %s holds no PEM certificate", section, caFile)
	}
	return trust, nil
}
