package testbed

import "syscall"

// dieWithParent keeps a test that times out from leaving servers behind.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }
