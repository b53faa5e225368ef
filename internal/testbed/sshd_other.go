//go:build !linux

package testbed

import (
	"os/user"
	"syscall"
)

func sshdAccount() (*user.User, *syscall.SysProcAttr, error) {
	account, err := user.Current()
	return account, nil, err
}
