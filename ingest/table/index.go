package table

import (
	"errors"
	"math/bits"
	"runtime"

	"github.com/zeebo/xxh3"
)

// An index finds a load's rows by the hash of their key or, with no key, of the whole row.
// It takes 32 bytes a row, and 11 to 22 for slots.
type index struct {
	keyed  bool
	chunks []block[entry]
	count  int
	// A slot is the high half of a hash's Hi, and an entry's number plus one. With
	// entry.key that makes 96 bits of a key's hash.
	slots block[uint64]
	// guess is the entry after the last one taken: a table is mostly in its file's order.
	guess int
}

type entry struct {
	hash xxh3.Uint128 // of the row
	// key is the Lo of the key's hash. With no key, it is the number plus one of an
	// equal row that came earlier, so that equal rows share a slot.
	key    uint64
	offset int64 // in the spool; complemented once a stored row has taken the entry
}

const (
	chunkShift = 16
	numberMask = 1<<32 - 1
)

func (e *entry) taken() bool { return e.offset < 0 }

func (e *entry) place() int64 { return max(e.offset, ^e.offset) }

func (x *index) entry(number int) *entry {
	return &x.chunks[number>>chunkShift].items[number&(1<<chunkShift-1)]
}

func (x *index) is(e *entry, key xxh3.Uint128) bool {
	return x.keyed && e.key == key.Lo || !x.keyed && e.hash == key
}

// find returns the slot that holds key, or the empty one where it belongs.
func (x *index) find(key xxh3.Uint128) *uint64 {
	slots := x.slots.items
	for i := home(key.Hi, len(slots)); ; i = (i + 1) & (len(slots) - 1) {
		slot := &slots[i]
		if *slot == 0 || *slot>>32 == key.Hi>>32 && x.is(x.entry(int(*slot&numberMask)-1), key) {
			return slot
		}
	}
}

// home uses the top bits, so that growing moves slots in order and never visits an entry.
func home(hash uint64, slots int) int { return int(hash >> (64 - bits.TrailingZeros(uint(slots)))) }

// warm reads the slots of some keys, so that their cache misses are waited for together.
func (x *index) warm(keys []xxh3.Uint128) {
	slots := x.slots.items
	if len(slots) == 0 {
		return
	}
	var sum uint64
	for _, key := range keys {
		sum += slots[home(key.Hi, len(slots))]
	}
	runtime.KeepAlive(sum)
}

// add records a row. If its key is there already, it returns that entry instead.
func (x *index) add(key, hash xxh3.Uint128, offset int64) (earlier *entry, err error) {
	if err := x.makeRoom(); err != nil {
		return nil, err
	}
	slot := x.find(key)
	added := entry{hash: hash, key: *slot & numberMask, offset: offset}
	if x.keyed {
		if *slot != 0 {
			return x.entry(int(*slot&numberMask) - 1), nil
		}
		added.key = key.Lo
	}
	*x.entry(x.count) = added
	x.count++
	*slot = key.Hi&^numberMask | uint64(x.count)
	return nil, nil
}

func (x *index) makeRoom() error {
	if x.count>>chunkShift == len(x.chunks) {
		if x.count >= 1<<31 {
			return errors.New("a load holds at most two billion rows")
		}
		chunk, err := allocate[entry](1 << chunkShift)
		if err != nil {
			return err
		}
		x.chunks = append(x.chunks, chunk)
	}
	if x.count*4 < len(x.slots.items)*3 {
		return nil
	}
	larger, err := allocate[uint64](max(1024, 2*len(x.slots.items)))
	if err != nil {
		return err
	}
	for _, slot := range x.slots.items {
		if slot == 0 {
			continue
		}
		i := home(slot, len(larger.items))
		for larger.items[i] != 0 {
			i = (i + 1) & (len(larger.items) - 1)
		}
		larger.items[i] = slot
	}
	x.slots.free()
	x.slots = larger
	return nil
}

// take finds the row that a stored row stands for. first is false if an earlier stored
// row has taken it: the table holds that key, or that row, more often than the file.
func (x *index) take(key xxh3.Uint128) (e *entry, first bool) {
	if x.count == 0 {
		return nil, false
	}
	number := x.guess
	if number == x.count || x.entry(number).taken() || !x.is(x.entry(number), key) {
		slot := x.find(key)
		if *slot == 0 {
			return nil, false
		}
		for number = int(*slot&numberMask) - 1; !x.keyed && x.entry(number).taken() && x.entry(number).key != 0; {
			*slot = *slot&^numberMask | x.entry(number).key
			number = int(*slot&numberMask) - 1
		}
	}
	e, x.guess = x.entry(number), number+1
	if first = !e.taken(); first {
		e.offset = ^e.offset
	}
	return e, first
}

func (x *index) free() {
	for i := range x.chunks {
		x.chunks[i].free()
	}
	x.slots.free()
}
