package api

import (
	"bytes"
	"errors"
	"strconv"
	"strings"
	"time"
)

// Duration is a positive span, written as "30m", "12h" or "90d". A bare number
// is read as seconds.
type Duration time.Duration

// ErrDuration reports a Duration that cannot be read.
var ErrDuration = errors.New(`want a positive duration such as "90s", "30m", "12h" or "90d", of at most 100 years`)

const day = 24 * time.Hour

// ParseDuration reads the text form of a Duration.
func ParseDuration(text string) (Duration, error) {
	const longest = 36_600 * day
	digits, unit := text, time.Second
	if days, ok := strings.CutSuffix(text, "d"); ok {
		digits, unit = days, day
	}
	if n, err := strconv.ParseInt(digits, 10, 64); err == nil && n > 0 && n <= int64(longest/unit) {
		return Duration(time.Duration(n) * unit), nil
	}
	d, err := time.ParseDuration(text)
	if err != nil || d <= 0 || d > longest {
		return 0, ErrDuration
	}
	return Duration(d), nil
}

func (d Duration) String() string {
	if d > 0 && time.Duration(d)%day == 0 {
		return strconv.FormatInt(int64(time.Duration(d)/day), 10) + "d"
	}
	return time.Duration(d).String()
}

// MarshalText writes the form that ParseDuration reads.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText is ParseDuration.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDuration(string(text))
	return err
}

// UnmarshalJSON reads a string, or a number of seconds.
func (d *Duration) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	return d.UnmarshalText(bytes.Trim(data, `"`))
}
