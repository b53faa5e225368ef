package table

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A block is an array of values without pointers. A large one lies outside Go's heap:
// the collector would otherwise let as much garbage again pile up beside it.
type block[T any] struct {
	items  []T
	mapped []byte
}

func allocate[T any](count int) (block[T], error) {
	var item T
	size := count * int(unsafe.Sizeof(item))
	if size <= 64<<10 {
		return block[T]{items: make([]T, count)}, nil
	}
	mapped, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return block[T]{}, fmt.Errorf("get %d MB for the index of rows: %w", size>>20, err)
	}
	preferHugePages(mapped)
	return block[T]{items: unsafe.Slice((*T)(unsafe.Pointer(&mapped[0])), count), mapped: mapped}, nil //nolint:gosec // sized above
}

func (b *block[T]) free() {
	if b.mapped != nil {
		_ = unix.Munmap(b.mapped) // it fails only for memory that was never mapped
	}
	*b = block[T]{}
}
