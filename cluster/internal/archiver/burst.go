package archiver

import (
	"math"
	"sync/atomic"
)

// minBurstMovement is a tenth of the least skip that an unseal suggests.
const minBurstMovement = 100

// burstDetector tells when the counters have moved much further than in the last
// segment. The skip that is suggested after a restore is a multiple of the traffic
// that the archive has seen, so the start of a burst must not wait for the usual delay.
type burstDetector struct {
	// trigger is the lineage movement at which an upload is due.
	trigger atomic.Int64
	// archivedMovement and threshold belong to the uploader.
	archivedMovement, threshold int64
}

// checkMovement returns true once after each arm, when movement reaches the trigger.
func (d *burstDetector) checkMovement(movement int64) bool {
	trigger := d.trigger.Load()
	return movement >= trigger && d.trigger.CompareAndSwap(trigger, math.MaxInt64)
}

// arm is called when the archive has reached movement. The threshold is twice the
// last segment's movement, but grows at most fourfold, so that one advance does not disable it.
func (d *burstDetector) arm(movement int64) {
	if moved := movement - d.archivedMovement; moved != 0 {
		d.threshold = min(2*moved, 4*d.threshold)
	}
	d.threshold = max(d.threshold, minBurstMovement)
	d.archivedMovement = movement
	d.trigger.Store(movement + d.threshold)
}

// disarm leaves bursts to the node that writes a shared archive.
func (d *burstDetector) disarm() { d.trigger.Store(math.MaxInt64) }
