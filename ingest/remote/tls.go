package remote

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"slices"
)

// tlsConfig serves one FTPS login. Servers commonly demand that each data
// connection resume that login's TLS session, hence a cache of its own.
func (e endpoint) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{ServerName: e.host, MinVersion: tls.VersionTLS12, ClientSessionCache: tls.NewLRUClientSessionCache(1)}
	if e.LegacyCiphers {
		config.MinVersion = tls.VersionTLS10
		for _, suite := range slices.Concat(tls.CipherSuites(), tls.InsecureCipherSuites()) {
			config.CipherSuites = append(config.CipherSuites, suite.ID)
		}
	}
	if e.HostKey != "" {
		config.InsecureSkipVerify = true // the fingerprint stands in for the chain
		config.VerifyConnection = func(state tls.ConnectionState) error {
			if got := certificateFingerprint(state.PeerCertificates[0]); got != e.HostKey {
				return &wrongFingerprint{"certificate", got}
			}
			return nil
		}
	}
	if e.CAFile != "" {
		text, err := os.ReadFile(e.CAFile)
		if err != nil {
			return nil, errors.New("ca_file: " + err.Error())
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("ca_file: %s holds no PEM certificate", e.CAFile)
		}
	}
	return config, nil
}

func (e endpoint) explainTLS(err error) error {
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%w; set ca_file or, if the server's owner confirms it, host_key: %q",
			err, certificateFingerprint(untrusted.UnverifiedCertificates[0]))
	}
	if e.scheme == "ftps" && replyCode(err)/100 == 5 {
		return fmt.Errorf("the server does not offer FTPS: %w", err)
	}
	return err
}

func certificateFingerprint(certificate *x509.Certificate) string {
	sum := sha256.Sum256(certificate.Raw)
	return "SHA256:" + base64.RawStdEncoding.EncodeToString(sum[:])
}
