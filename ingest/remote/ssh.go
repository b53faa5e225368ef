package remote

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
)

// dialSSH logs in. A server has a key of each type and shows only one, so a
// host_key that does not match is tried against the other types before it fails.
func (e endpoint) dialSSH(l *line) (*ssh.Client, error) {
	config, err := e.sshConfig()
	if err != nil {
		return nil, err
	}
	var mismatch error
	for len(config.HostKeyAlgorithms) > 0 {
		client, err := handshake(l, e.address, config)
		if wrong, ok := errors.AsType[*wrongFingerprint](err); ok {
			if mismatch == nil {
				mismatch = wrong
			}
			config.HostKeyAlgorithms = slices.DeleteFunc(config.HostKeyAlgorithms, signedBy(wrong.keyType))
			continue
		}
		if _, ok := errors.AsType[*ssh.AlgorithmNegotiationError](err); ok && mismatch != nil {
			break
		}
		return client, e.explainHandshake(err)
	}
	return nil, mismatch
}

func handshake(l *line, address string, config *ssh.ClientConfig) (*ssh.Client, error) {
	socket, err := l.dial(address)
	if err != nil {
		return nil, err
	}
	conn, channels, requests, err := ssh.NewClientConn(socket, address, config)
	if err != nil {
		return nil, err
	}
	return ssh.NewClient(conn, channels, requests), nil
}

func (e endpoint) explainHandshake(err error) error {
	if _, ok := errors.AsType[*ssh.AlgorithmNegotiationError](err); ok && !e.LegacyCiphers {
		return fmt.Errorf("%w; for an old server, set legacy_ciphers: true", err)
	}
	if err != nil && strings.Contains(err.Error(), "unable to authenticate") {
		return fmt.Errorf("the login was refused; check the user, and key_file or password (%w)", err)
	}
	return err
}

func (e endpoint) sshConfig() (*ssh.ClientConfig, error) {
	config := &ssh.ClientConfig{User: e.user}
	algorithms := ssh.SupportedAlgorithms()
	if e.LegacyCiphers {
		old := ssh.InsecureAlgorithms()
		algorithms.KeyExchanges = append(algorithms.KeyExchanges, old.KeyExchanges...)
		algorithms.Ciphers = append(algorithms.Ciphers, ssh.InsecureCipherAES128CBC, ssh.InsecureCipherTripleDESCBC)
		algorithms.MACs = append(algorithms.MACs, old.MACs...)
	}
	config.KeyExchanges, config.Ciphers, config.MACs = algorithms.KeyExchanges, algorithms.Ciphers, algorithms.MACs
	if err := e.verifyHostKey(config); err != nil {
		return nil, err
	}
	if e.KeyFile != "" {
		key, err := e.privateKey()
		if err != nil {
			return nil, err
		}
		config.Auth = append(config.Auth, ssh.PublicKeys(key))
	}
	if e.Password != "" {
		config.Auth = append(config.Auth, ssh.Password(e.Password), ssh.KeyboardInteractive(e.answerPrompts))
	}
	return config, nil
}

// answerPrompts gives the password to the hidden prompts of a keyboard-interactive login.
func (e endpoint) answerPrompts(_, _ string, questions []string, echoed []bool) ([]string, error) {
	answers := make([]string, len(questions))
	for i, question := range questions {
		if echoed[i] {
			return nil, fmt.Errorf("the server asks %q, which is not a password prompt", question)
		}
		answers[i] = e.Password
	}
	return answers, nil
}

// privateKey does not wrap its errors: a missing key must not pass for a missing feed file.
func (e endpoint) privateKey() (ssh.Signer, error) {
	text, err := os.ReadFile(e.KeyFile)
	if err != nil {
		return nil, errors.New("key_file: " + err.Error())
	}
	key, err := ssh.ParsePrivateKey(text)
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		if e.KeyPassphrase == "" {
			return nil, fmt.Errorf("key_file: %s is encrypted; set key_passphrase", e.KeyFile)
		}
		if key, err = ssh.ParsePrivateKeyWithPassphrase(text, []byte(e.KeyPassphrase)); err != nil {
			return nil, fmt.Errorf("key_passphrase: does not open %s", e.KeyFile)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("key_file: %s is not an OpenSSH or PEM private key (not the .pub file; convert a .ppk with puttygen): %s", e.KeyFile, err.Error())
	}
	return key, nil
}
