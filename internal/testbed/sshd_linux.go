package testbed

import (
	"os"
	"os/user"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// sshdAccount says whom sshd runs as. As root it would demand /run/sshd, so there it
// runs as nobody, keeping only the right to open the caller's files.
func sshdAccount() (*user.User, *syscall.SysProcAttr, error) {
	if os.Geteuid() != 0 {
		account, err := user.Current()
		return account, nil, err
	}
	account, err := user.Lookup("nobody")
	if err != nil {
		return nil, nil, err
	}
	id, err := strconv.ParseUint(account.Uid, 10, 32)
	if err != nil {
		return nil, nil, err
	}
	group, err := strconv.ParseUint(account.Gid, 10, 32)
	return account, &syscall.SysProcAttr{
		Credential:  &syscall.Credential{Uid: uint32(id), Gid: uint32(group)},
		AmbientCaps: []uintptr{unix.CAP_DAC_OVERRIDE},
	}, err
}
