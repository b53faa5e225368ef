package auth

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/schedulerd/internal/ops"
)

const (
	minTokenLength = 16
	maxNameBytes   = 190 // the width of file_task.user_id

	// AdminTokenFile is the file in state_dir that stands in when the config has no tokens.
	AdminTokenFile = "admin.token"
)

// Token is one entry of `tokens`.
type Token struct {
	Name  string   `yaml:"name"`
	Token string   `yaml:"token"`
	Role  ops.Role `yaml:"role"`
	Types []string `yaml:"types"`
}

// Validate checks one token. Its errors never quote the secret.
func (t Token) Validate() error {
	switch {
	case t.Name == "" || len(t.Name) > maxNameBytes:
		return fmt.Errorf("name: must have 1 to %d bytes", maxNameBytes)
	case len(t.Token) < minTokenLength:
		return fmt.Errorf("token: must have at least %d characters; `openssl rand -hex 16` makes one", minTokenLength)
	case strings.ContainsFunc(t.Token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return errors.New("token: must be printable ASCII with no spaces, as it travels in a header")
	case !slices.Contains(ops.Roles(), t.Role):
		return fmt.Errorf("role: %q is not one of %v", t.Role, ops.Roles())
	case t.Types != nil && len(t.Types) == 0:
		return errors.New("types: is empty; list the types to allow, or leave the key out to allow all")
	case t.Types != nil && t.Role != ops.RoleUser && t.Role != ops.RoleService:
		return fmt.Errorf("types: only limits a user or a service, and this role is %s", t.Role)
	}
	return nil
}

// ValidateTokens checks each token, and that no secret stands for two.
// A name may repeat, so that a secret can be replaced with no gap.
func ValidateTokens(tokens []Token) error {
	first := make(map[string]int, len(tokens))
	for i, t := range tokens {
		if err := t.Validate(); err != nil {
			return fmt.Errorf("tokens[%d].%w", i, err)
		}
		if j, seen := first[t.Token]; seen {
			return fmt.Errorf("tokens[%d].token: is the same as that of tokens[%d]; give each its own", i, j)
		}
		first[t.Token] = i
	}
	return nil
}

func (t Token) actor(via string) ops.Actor {
	return ops.Actor{Name: t.Name, Role: t.Role, Types: t.Types, Via: via}
}

// AdminToken reads the admin token of stateDir, and makes it on first use.
func AdminToken(stateDir string) (Token, error) {
	path := filepath.Join(stateDir, AdminTokenFile)
	text, err := os.ReadFile(path) //nolint:gosec // The folder is the operator's own setting.
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(text) == 0 {
		text = []byte(rand.Text() + "\n")
		if err = os.MkdirAll(stateDir, 0o700); err == nil {
			err = os.WriteFile(path, text, 0o600)
		}
	}
	if err != nil {
		return Token{}, fmt.Errorf("admin token: %w", err)
	}
	token := Token{Name: "admin", Token: strings.TrimSpace(string(text)), Role: ops.RoleAdmin}
	if err := token.Validate(); err != nil {
		return Token{}, fmt.Errorf("%s: %w; delete the file to have a new one made", path, err)
	}
	return token, nil
}
