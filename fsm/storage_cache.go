package fsm

import "strings"

// cache keeps decoded records, and writes a changed one once for each Pebble batch, however many
// commands changed it. Its contents never affect a result.
type cache[T any] struct {
	source  *transaction
	entries map[key]*cached[T]
	dirty   []*cached[T]
}

type cached[T any] struct {
	key   key
	value T
	dirty bool
}

func newCache[T any](s *state) cache[T] { return cache[T]{source: &s.transaction} }

// get returns nil if there is no such record.
func (c *cache[T]) get(k key) *cached[T] {
	if e := c.entries[k]; e != nil {
		return e
	}
	value, found := c.source.load[T](k)
	if !found {
		return nil
	}
	return c.keep(k, value)
}

func (c *cache[T]) keep(k key, value T) *cached[T] {
	if c.entries == nil {
		c.entries = map[key]*cached[T]{}
	}
	e := &cached[T]{key: key(strings.Clone(string(k))), value: value}
	c.entries[e.key] = e
	return e
}

// set creates or replaces a record.
func (c *cache[T]) set(k key, value T) *cached[T] {
	e := c.entries[k]
	if e == nil {
		e = c.keep(k, value)
	}
	e.value = value
	c.markDirty(e)
	return e
}

// markDirty records that e was modified in place.
func (c *cache[T]) markDirty(e *cached[T]) {
	if !e.dirty {
		e.dirty = true
		c.dirty = append(c.dirty, e)
	}
}

func (c *cache[T]) write() {
	for _, e := range c.dirty {
		c.source.save(e.key, &e.value)
		e.dirty = false
	}
	clear(c.dirty)
	c.dirty = c.dirty[:0]
}

// trim evicts arbitrary records until the cache is within limit. No record may be dirty.
func (c *cache[T]) trim(limit int) {
	for k := range c.entries {
		if len(c.entries) <= limit {
			return
		}
		delete(c.entries, k)
	}
}

// remove deletes a record, which must not be dirty.
func (c *cache[T]) remove(k key) {
	delete(c.entries, k)
	c.source.remove(k)
}
