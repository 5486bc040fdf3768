package redissource

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/numero/api"
	"example.com/numero/cmd/numero/internal/numberfile"
)

// Mapping assigns Redis keys to counters. By default it follows Numero's Redis
// port: a key is a sequence's key, or a scoped sequence's key, a colon and the scope.
type Mapping struct {
	pattern   string
	sequences map[string]api.Sequence
	// onlySequence, if set, takes every key. The scope is what follows the pattern's literal prefix.
	onlySequence string
}

// NewMapping maps the keys that match pattern to sequences, or all to the one with the key onlySequence.
func NewMapping(pattern string, sequences []api.Sequence, onlySequence string) (*Mapping, error) {
	m := &Mapping{pattern: pattern, sequences: map[string]api.Sequence{}, onlySequence: onlySequence}
	for _, sequence := range sequences {
		m.sequences[sequence.Key] = sequence
	}
	if onlySequence == "" {
		return m, nil
	}
	sequence, exists := m.sequences[onlySequence]
	switch {
	case !exists:
		return nil, fmt.Errorf("there is no sequence %q", onlySequence)
	case !sequence.Scoped && m.getLiteralPrefix() != pattern:
		return nil, fmt.Errorf("%s has one counter, so --match must name one key, without wildcards", onlySequence)
	}
	return m, nil
}

func (m *Mapping) getLiteralPrefix() string {
	if end := strings.IndexAny(m.pattern, `*?[\`); end >= 0 {
		return m.pattern[:end]
	}
	return m.pattern
}

// AddUnscopedKeys adds to the sorted keys those of the matching sequences without
// scopes. Unless it is fenced, Redis would count a missing one from 1.
func (m *Mapping) AddUnscopedKeys(keys []string) []string {
	for key, sequence := range m.sequences {
		isMatch, _ := path.Match(m.pattern, key) // a malformed pattern matches nothing
		switch {
		case sequence.Scoped || checkSingleCounter(sequence) != nil:
		case m.onlySequence == key:
			keys = append(keys, m.pattern)
		case m.onlySequence == "" && isMatch:
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func checkSingleCounter(sequence api.Sequence) error {
	if sequence.ResolvedReset != "never" || len(sequence.Per) > 0 {
		return fmt.Errorf("%s has a reset or per variables, which a key does not identify; use a scoped sequence, or import a CSV file", sequence.Key)
	}
	return nil
}

func (m *Mapping) resolveKey(key string) (sequence api.Sequence, scope string, err error) {
	if m.onlySequence != "" {
		sequence = m.sequences[m.onlySequence]
		return sequence, strings.TrimPrefix(key, m.getLiteralPrefix()), checkSingleCounter(sequence)
	}
	matchCount := 0
	for end := 1; end <= len(key); end++ {
		if end < len(key) && key[end] != ':' {
			continue
		}
		if candidate, exists := m.sequences[key[:end]]; exists && candidate.Scoped == (end < len(key)) {
			sequence, scope = candidate, key[min(end+1, len(key)):]
			matchCount++
		}
	}
	switch matchCount {
	case 0:
		return sequence, "", errors.New("it is neither a sequence's key, nor a scoped sequence's key, a colon and a scope; create the sequence, narrow --match, or pass --sequence")
	case 1:
		return sequence, scope, checkSingleCounter(sequence)
	default:
		return sequence, "", errors.New("it matches several sequences; pass --sequence")
	}
}

// BuildFile returns a row or a problem for each of counters. Line n is counters[n-1].
func (m *Mapping) BuildFile(counters []Counter) *numberfile.File {
	file := &numberfile.File{Count: len(counters)}
	for index, counter := range counters {
		sequence, scope, err := m.resolveKey(counter.Key)
		if err == nil {
			err = counter.Err
		}
		if err != nil {
			file.Problems = append(file.Problems, numberfile.Remark{Line: index + 1, Detail: err.Error()})
			continue
		}
		file.Rows = append(file.Rows, numberfile.Row{Line: index + 1, Sequence: sequence.Key, Scope: scope, Last: new(api.Value(counter.Last))})
	}
	return file
}

// CheckNewScopesRefused fails if a counter that is not fenced belongs to a sequence
// that creates scopes on first use. A key that first appears in Redis after the
// fence would then count from 1 in both systems.
func (m *Mapping) CheckNewScopesRefused(counters []Counter) error {
	for _, counter := range counters {
		sequence, _, _ := m.resolveKey(counter.Key)
		if !counter.IsFenced && sequence.Scoped && sequence.NewScopes != "refuse" {
			return fmt.Errorf(`a key that first appears during the move would count from 1 in both systems; run "numero sequence update %s --new-scopes refuse" first`, sequence.Key)
		}
	}
	return nil
}
