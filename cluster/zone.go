package cluster

import (
	"fmt"
	"regexp"
	"sync"
	"time"
	_ "time/tzdata" // for hosts that have no zone files
)

// zoneName allows one spelling of each zone's path, which bounds the cache.
var zoneName = regexp.MustCompile(`^[A-Z][A-Za-z0-9_+-]*(/[A-Za-z0-9_+-]+){0,2}$`)

var zones sync.Map // *time.Location by name

// LoadZone returns the time zone with an IANA name. Hosts' zone tables differ, so
// no replica consults its own: the leader's offsets go into the log.
func LoadZone(name string) (*time.Location, error) {
	if cached, ok := zones.Load(name); ok {
		return cached.(*time.Location), nil
	}
	if name != "Local" && zoneName.MatchString(name) {
		if location, err := time.LoadLocation(name); err == nil {
			zones.Store(name, location)
			return location, nil
		}
	}
	return nil, fmt.Errorf("unknown time zone %q; use an IANA name such as Europe/Berlin or UTC", name)
}

// GetZoneOffset is an fsm.ZoneOffset.
func GetZoneOffset(zone string, at time.Time) (seconds int, ok bool) {
	location, err := LoadZone(zone)
	if err != nil {
		return 0, false
	}
	_, seconds = at.In(location).Zone()
	return seconds, true
}
