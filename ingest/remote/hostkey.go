package remote

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"slices"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// wrongFingerprint is a key or certificate other than the one that host_key names.
type wrongFingerprint struct{ keyType, fingerprint string }

func (e *wrongFingerprint) Error() string {
	return fmt.Sprintf("host_key does not match: the server's %s is %s; if its owner confirms that, set host_key to it", e.keyType, e.fingerprint)
}

// verifyHostKey sets which of the server's keys to ask for, and the check on it.
func (e endpoint) verifyHostKey(config *ssh.ClientConfig) error {
	// OpenSSH's order, so that we are shown the key that the user was.
	config.HostKeyAlgorithms = []string{
		ssh.KeyAlgoED25519, ssh.KeyAlgoECDSA256, ssh.KeyAlgoECDSA384, ssh.KeyAlgoECDSA521,
		ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256,
	}
	if e.LegacyCiphers {
		config.HostKeyAlgorithms = append(config.HostKeyAlgorithms, ssh.KeyAlgoRSA)
	}
	if e.HostKey != "" {
		config.HostKeyCallback = e.checkFingerprint
		return nil
	}

	check, err := knownhosts.New(e.KnownHosts)
	if errors.Is(err, fs.ErrNotExist) {
		check, err = knownhosts.New()
	}
	if err != nil {
		return errors.New("known_hosts: " + err.Error())
	}
	config.HostKeyCallback = func(host string, remote net.Addr, key ssh.PublicKey) error {
		return e.explainKnownHosts(check(host, remote, key), key)
	}
	config.HostKeyAlgorithms = knownFirst(config.HostKeyAlgorithms, knownKeys(check, e.address))
	return nil
}

func (e endpoint) checkFingerprint(_ string, _ net.Addr, key ssh.PublicKey) error {
	if got := ssh.FingerprintSHA256(key); got != e.HostKey {
		return &wrongFingerprint{key.Type(), got}
	}
	return nil
}

func (e endpoint) explainKnownHosts(err error, key ssh.PublicKey) error {
	refused, ok := errors.AsType[*knownhosts.KeyError](err)
	if !ok {
		return err
	}
	fingerprint, line := ssh.FingerprintSHA256(key), knownhosts.Line([]string{e.address}, key)
	if len(refused.Want) == 0 {
		return fmt.Errorf("unknown host key %s; if the server's owner confirms it, add this line to %s: %s", fingerprint, e.KnownHosts, line)
	}
	return fmt.Errorf("the host key has changed to %s, so this may be another server; if its owner confirms the change, replace line %d of %s with: %s",
		fingerprint, refused.Want[0].Line, e.KnownHosts, line)
}

// knownKeys finds the keys on file for address. The library tells them only when it refuses another.
func knownKeys(check ssh.HostKeyCallback, address string) []knownhosts.KnownKey {
	blank, _ := ssh.NewPublicKey(make(ed25519.PublicKey, ed25519.PublicKeySize))
	if refused, ok := errors.AsType[*knownhosts.KeyError](check(address, &net.TCPAddr{}, blank)); ok {
		return refused.Want
	}
	return nil
}

// knownFirst puts first the algorithms of the keys on file. Otherwise the server
// may show a key of another type, which would look like a changed one.
func knownFirst(algorithms []string, keys []knownhosts.KnownKey) []string {
	var known, others []string
	for _, algorithm := range algorithms {
		if slices.ContainsFunc(keys, func(k knownhosts.KnownKey) bool { return signedBy(k.Key.Type())(algorithm) }) {
			known = append(known, algorithm)
		} else {
			others = append(others, algorithm)
		}
	}
	return append(known, others...)
}

// signedBy returns a test for the algorithms that use a key of keyType.
func signedBy(keyType string) func(algorithm string) bool {
	return func(algorithm string) bool {
		return algorithm == keyType ||
			(keyType == ssh.KeyAlgoRSA && (algorithm == ssh.KeyAlgoRSASHA256 || algorithm == ssh.KeyAlgoRSASHA512))
	}
}
