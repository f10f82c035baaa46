package kernel

import "unsafe"

// The kernels here only move words, and every set shares the exported ones. N counts the rows
// in use and M the features. An index is clamped to the K entries of its table.
// Load and Store put the longer of the two in their inner loop.

func (c *Call) entry(index uint32) int { return int(min(max(int32(index), 0), c.K-1)) }

// slot is the offset of the entry that the scalar at D names, or 0 without one.
func (c *Call) slot(size int32) int {
	if c.D.Ptr == nil {
		return 0
	}
	return c.entry(*c.D.word(0, 0)) * int(size)
}

// strided copies n words.
func strided(dst unsafe.Pointer, dstStride int, src unsafe.Pointer, srcStride, n int) {
	if dstStride == 1 && srcStride == 1 {
		copy(unsafe.Slice((*uint32)(dst), n), unsafe.Slice((*uint32)(src), n))
		return
	}
	for i := range n {
		*(*uint32)(unsafe.Add(dst, 4*i*dstStride)) = *(*uint32)(unsafe.Add(src, 4*i*srcStride))
	}
}

// Load sets Dst[i·DstI + r] to A[slot·AK + r·AI + offset i], for the offsets at C.
func Load(c *Call, tile int) {
	slot, offsets := c.slot(c.AK), c.offsets()
	if c.N >= c.M {
		for i, offset := range offsets {
			strided(c.Dst.at(tile, i*int(c.DstI)), 1, c.A.at(tile, slot+int(offset)), int(c.AI), int(c.N))
		}
		return
	}
	featureBytes := 4 * int(c.DstI)
	for r := range int(c.N) {
		dst, row := c.Dst.at(tile, r), c.A.at(tile, slot+r*int(c.AI))
		for i, offset := range offsets {
			*(*uint32)(unsafe.Add(dst, i*featureBytes)) = *(*uint32)(unsafe.Add(row, 4*int(offset)))
		}
	}
}

// Store sets Dst[slot·DstI + r·M + i] to A[i·AI + r].
func Store(c *Call, tile int) {
	slot := c.slot(c.DstI)
	if c.N >= c.M {
		for i := range int(c.M) {
			strided(c.Dst.at(tile, slot+i), int(c.M), c.A.at(tile, i*int(c.AI)), 1, int(c.N))
		}
		return
	}
	for r := range int(c.N) {
		strided(c.Dst.at(tile, slot+r*int(c.M)), 1, c.A.at(tile, r), int(c.AI), int(c.M))
	}
}

// LoadEntry is the call that copies the entry that an index names, from a table whose entries have so many words.
func LoadEntry(dst, table, index Operand, entries, words int) Call {
	return Call{Run: loadEntry, op: loadEntryOp, Dst: dst, A: table, D: index, K: int32(entries), N: int32(words)}
}

// StoreEntry is the reverse of [LoadEntry].
func StoreEntry(table, from, index Operand, entries, words int) Call {
	return Call{Run: storeEntry, op: storeEntryOp, Dst: table, A: from, D: index, K: int32(entries), N: int32(words)}
}

func loadEntry(c *Call, tile int) {
	strided(c.Dst.at(tile, 0), 1, c.A.at(tile, c.slot(c.N)), 1, int(c.N))
}
func storeEntry(c *Call, tile int) {
	strided(c.Dst.at(tile, c.slot(c.N)), 1, c.A.at(tile, 0), 1, int(c.N))
}

// A gather and a scatter move words between a tile, whose features are DstI apart,
// and a table. Each row has DstJ indices, in the features of B. Feature i of
// entry e is word e·AK + i·AI of the table, and row r adds r·BJ to that, which is
// how seeds in lanes have a table each.

// FewestEntryWords is the narrowest entry that the kernel Entries takes.
const FewestEntryWords = 4

func gather(c *Call, tile int) {
	features, lanes := int(c.M), int(c.DstI)
	for j := range int(c.DstJ) {
		for r, index := range unsafe.Slice(c.B.word(tile, j*lanes), c.N) {
			entry := c.A.at(0, c.entry(index)*int(c.AK)+r*int(c.BJ))
			strided(c.Dst.at(tile, j*features*lanes+r), lanes, entry, int(c.AI), features)
		}
	}
}

// Scatter writes the tile Dst to the table A. Each feature goes row after row.
func Scatter(c *Call, tile int) {
	features, lanes := int(c.M), int(c.DstI)
	last, entryStride, rowStride := int(c.K-1), int(c.AK), int(c.BJ)
	for i := range features {
		table := c.A.at(0, i*int(c.AI))
		put := func(r int, index, word uint32) {
			*(*uint32)(unsafe.Add(table, 4*(min(max(int(int32(index)), 0), last)*entryStride+r*rowStride))) = word
		}
		if c.DstJ == 1 { // nearly always, and the loop over j would cost more than the work
			values := unsafe.Slice(c.Dst.word(tile, i*lanes), c.N)
			for r, index := range unsafe.Slice(c.B.word(tile, 0), len(values)) {
				put(r, index, values[r])
			}
			continue
		}
		for r := range int(c.N) {
			for j := range int(c.DstJ) {
				put(r, *c.B.word(tile, j*lanes+r), *c.Dst.word(tile, (j*features+i)*lanes+r))
			}
		}
	}
}
