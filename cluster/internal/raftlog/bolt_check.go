package raftlog

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"time"

	"go.etcd.io/bbolt"
)

// checkPages verifies the shape of Bolt's trees, which has no checksums. Bolt
// does the same as it opens a file, but reports damage by a panic on a
// goroutine of its own, or by recursing for ever.
func checkPages(path string) error {
	db, err := bbolt.Open(path, 0, &bbolt.Options{ReadOnly: true, Timeout: time.Second})
	if err != nil {
		return err
	}
	defer db.Close()
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return db.View(func(tx *bbolt.Tx) error {
		size := uint64(db.Info().PageSize)
		c := pageChecker{file: file, pageBytes: size, seen: make([]bool, uint64(tx.Size())/size)}
		return c.checkTree(uint64(tx.Cursor().Bucket().Root()), nil, new([]byte))
	})
}

// Bolt's layout, in the host's byte order:
//
//	page   = id:u64 type:u16 count:u16 overflow:u32 element*
//	branch = keyOffset:u32 keyLength:u32 child:u64
//	leaf   = flags:u32 keyOffset:u32 keyLength:u32 valueLength:u32
//	bucket = root:u64 sequence:u64, then its only page if root is zero
const (
	headerBytes = 16 // of a page, an element and a bucket alike
	branchPage  = 1
	leafPage    = 2
	bucketFlag  = 1
)

type pageChecker struct {
	file      *os.File
	pageBytes uint64
	seen      []bool
}

func (c *pageChecker) readPages(id, pages uint64) ([]byte, error) {
	content := make([]byte, pages*c.pageBytes)
	_, err := c.file.ReadAt(content, int64(id*c.pageBytes))
	return content, err
}

// checkTree checks a page and those below it. No key may be under minKey, which it raises.
// Unless the page is a root, it must begin with the key by which its parent knows
// it: Bolt finds its index in the parent by that key when it writes it again.
func (c *pageChecker) checkTree(id uint64, parentKey []byte, minKey *[]byte) error {
	errMisplaced := fmt.Errorf("page %d is not where or what it should be", id)
	page, err := c.readPages(id, 1)
	if err != nil || id < 2 || binary.NativeEndian.Uint64(page) != id {
		return errMisplaced
	}
	pages := 1 + uint64(binary.NativeEndian.Uint32(page[12:]))
	for each := id; each < id+pages; each++ {
		if each >= uint64(len(c.seen)) || c.seen[each] {
			return errMisplaced
		}
		c.seen[each] = true
	}
	if pages > 1 {
		page, err = c.readPages(id, pages)
		if err != nil {
			return errMisplaced
		}
	}
	return c.checkElements(page, parentKey, minKey)
}

var errCorruptPage = errors.New("a page's keys are out of order or out of bounds")

func (c *pageChecker) checkElements(page, parentKey []byte, minKey *[]byte) error {
	order := binary.NativeEndian
	kind, count := order.Uint16(page[8:]), int(order.Uint16(page[10:]))
	if kind != leafPage && kind != branchPage || count == 0 && (kind == branchPage || parentKey != nil) || (1+count)*headerBytes > len(page) {
		return errCorruptPage
	}
	for i := range count {
		element := page[(1+i)*headerBytes:]
		field := func(n int) uint64 { return uint64(order.Uint32(element[4*n:])) }
		start, keyBytes, valueBytes := field(0), field(1), uint64(0)
		if kind == leafPage {
			start, keyBytes, valueBytes = field(1), field(2), field(3)
		}
		if start+keyBytes+valueBytes > uint64(len(element)) {
			return errCorruptPage
		}
		key, value := element[start:][:keyBytes], element[start+keyBytes:][:valueBytes]
		if len(key) == 0 || bytes.Compare(key, *minKey) < 0 || i == 0 && parentKey != nil && !bytes.Equal(key, parentKey) {
			return errCorruptPage
		}
		*minKey = append((*minKey)[:0], key...)
		var err error
		if kind == branchPage {
			err = c.checkTree(order.Uint64(element[8:]), key, minKey)
		} else {
			*minKey = append(*minKey, 0)
			if field(0)&bucketFlag != 0 {
				err = c.checkBucket(value)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *pageChecker) checkBucket(value []byte) error {
	switch {
	case len(value) >= headerBytes && binary.NativeEndian.Uint64(value) != 0:
		return c.checkTree(binary.NativeEndian.Uint64(value), nil, new([]byte))
	case len(value) >= 2*headerBytes:
		return c.checkElements(value[headerBytes:], nil, new([]byte))
	}
	return errCorruptPage
}
