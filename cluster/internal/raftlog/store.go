package raftlog

import (
	"errors"
	"fmt"

	"github.com/hashicorp/raft"
	raftboltdb "github.com/hashicorp/raft-boltdb/v2"
)

// Store is a log and a few named values. Each write is atomic, and durable
// when it returns.
type Store interface {
	FirstIndex() (uint64, error)
	LastIndex() (uint64, error)
	GetLog(index uint64, entry *raft.Log) error
	StoreLogs(entries []*raft.Log) error
	DeleteRange(from, to uint64) error
	Set(key, value []byte) error
	// Get returns errNoKey for a missing key.
	Get(key []byte) ([]byte, error)
	// Scrub removes the bytes of deleted entries from the store's files. It passes
	// runExclusive the step during which no other method may be called.
	Scrub(runExclusive func(step func() error) error) error
	Close() error
}

// splitStore keeps the entries in one Store and the named values in another.
type splitStore struct {
	Store
	values Store
}

// NewSplitStore returns a Store that owns entries and values.
func NewSplitStore(entries, values Store) Store { return splitStore{entries, values} }

func (s splitStore) Set(key, value []byte) error    { return s.values.Set(key, value) }
func (s splitStore) Get(key []byte) ([]byte, error) { return s.values.Get(key) }
func (s splitStore) Close() error                   { return errors.Join(s.Store.Close(), s.values.Close()) }

// errNoKey has the text by which Raft knows it.
var errNoKey = raftboltdb.ErrKeyNotFound

// ErrMissing means that a store which must exist does not.
var ErrMissing = errors.New("it is missing")

// recoverDamage converts the panic by which a store reports a corrupt page into an error.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
}
