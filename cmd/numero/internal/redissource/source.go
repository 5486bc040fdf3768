// Package redissource reads the counters of a running Redis for an import, and
// fences them so that Redis issues no further value.
package redissource

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

const (
	// fenceSuffix is appended to a counter's value. INCR fails on the result, which still shows the value.
	fenceSuffix = " moved to Numero"
	// keysPerRequest is the size of a SCAN step and of a pipeline.
	keysPerRequest = 1000
	maxKeys        = 1_000_000
)

// Source is a connection to one Redis primary.
type Source struct{ client *redis.Client }

// Counter is the state of one key.
type Counter struct {
	Key      string
	Last     int64
	IsFenced bool
	// Err says why the key holds no counter.
	Err error
}

// Open parses a redis:// or rediss:// URL, and does not connect. Without a
// password in the URL it uses REDISCLI_AUTH, as redis-cli does.
func Open(redisURL string) (*Source, error) {
	options, err := redis.ParseURL(redisURL)
	if _, isURLError := errors.AsType[*url.Error](err); isURLError {
		err = errors.New("it is not a URL") // the original text may contain the password
	}
	if err != nil {
		return nil, fmt.Errorf("--from-redis: %w; write it like redis://HOST:6379/0", err)
	}
	if options.Password == "" {
		options.Password = os.Getenv("REDISCLI_AUTH")
	}
	logging.Disable()
	return &Source{redis.NewClient(options)}, nil
}

// Close closes the connections.
func (s *Source) Close() error { return s.client.Close() }

// Address returns the server's host and port.
func (s *Source) Address() string { return s.client.Options().Addr }

func (s *Source) wrapError(err error) error { return fmt.Errorf("Redis at %s: %w", s.Address(), err) } //nolint:staticcheck // a proper noun

// ScanKeys returns the keys that match the glob pattern, sorted.
func (s *Source) ScanKeys(ctx context.Context, pattern string) ([]string, error) {
	keys := map[string]bool{} // SCAN can return a key more than once
	scan := s.client.Scan(ctx, 0, pattern, keysPerRequest).Iterator()
	for key := range scan.Vals(ctx) {
		keys[key] = true
		if len(keys) > maxKeys {
			return nil, fmt.Errorf("more than %d keys match %q; import them in parts, with narrower patterns", maxKeys, pattern)
		}
	}
	if err := scan.Err(); err != nil {
		return nil, s.wrapError(err)
	}
	return slices.Sorted(maps.Keys(keys)), nil
}

// ReadCounters returns a Counter for each of keys. A missing key is an unused counter.
func (s *Source) ReadCounters(ctx context.Context, keys []string) ([]Counter, error) {
	counters := make([]Counter, 0, len(keys))
	for chunk := range slices.Chunk(keys, keysPerRequest) {
		pipeline := s.client.Pipeline()
		replies := make([]*redis.StringCmd, len(chunk))
		for i, key := range chunk {
			replies[i] = pipeline.Get(ctx, key)
		}
		_, _ = pipeline.Exec(ctx) // each reply has its own error
		for i, reply := range replies {
			switch err := reply.Err(); {
			case err == nil, errors.Is(err, redis.Nil):
				counters = append(counters, parseCounter(chunk[i], reply.Val()))
			case redis.HasErrorPrefix(err, "WRONGTYPE"):
				counters = append(counters, Counter{Key: chunk[i], Err: errors.New("it is not a string, so INCR cannot use it")})
			default:
				return nil, s.wrapError(err)
			}
		}
	}
	return counters, nil
}

func parseCounter(key, value string) Counter {
	digits, _, isFenced := strings.Cut(value, fenceSuffix)
	counter := Counter{Key: key, IsFenced: isFenced}
	if digits == "" {
		return counter
	}
	last, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || last < 0 {
		counter.Err = fmt.Errorf("its value %.40q is not a non-negative integer", value)
	}
	counter.Last = last
	return counter
}

// FenceCounters makes every later INCR of counters fail, and removes their expiry.
// APPEND is atomic, so the fenced value is the last that Redis issued. It returns
// the counters as read afterwards. After an error, some may be fenced.
func (s *Source) FenceCounters(ctx context.Context, counters []Counter) ([]Counter, error) {
	keys := make([]string, 0, len(counters))
	for chunk := range slices.Chunk(counters, keysPerRequest) {
		pipeline := s.client.Pipeline()
		for _, counter := range chunk {
			keys = append(keys, counter.Key)
			if !counter.IsFenced {
				pipeline.Append(ctx, counter.Key, fenceSuffix)
			}
			pipeline.Persist(ctx, counter.Key)
		}
		if _, err := pipeline.Exec(ctx); err != nil {
			return nil, s.wrapError(err)
		}
	}
	fenced, err := s.ReadCounters(ctx, keys)
	for i := range fenced {
		if !fenced[i].IsFenced && fenced[i].Err == nil {
			fenced[i].Err = errors.New("another client overwrote or deleted it after the fence; stop that client")
		}
	}
	return fenced, err
}
