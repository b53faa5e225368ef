package jobs

import "syscall"

// groupAttributes also has the program killed if the daemon dies, since its run may then start elsewhere.
func groupAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
