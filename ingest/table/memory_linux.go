package table

import "golang.org/x/sys/unix"

// preferHugePages spares an index most of its page faults and address lookups.
func preferHugePages(memory []byte) {
	_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // it is only advice
}
