package archiver

import "testing"

// countEarlyUploads applies entries of 1,000 values until an upload is due by time, which is 100 entries after the last.
func countEarlyUploads(detector *burstDetector, movement *int64) (count int) {
	for pendingCount := 0; pendingCount < 100; pendingCount++ {
		*movement += 1000
		if detector.checkMovement(*movement) {
			detector.arm(*movement)
			pendingCount = 0
			count++
		}
	}
	detector.arm(*movement)
	return count
}

func TestOnlyARiseInTrafficCausesEarlyUploads(t *testing.T) {
	var detector burstDetector
	movement := int64(5_000_000)
	detector.arm(movement)
	if !detector.checkMovement(movement+minBurstMovement) || detector.checkMovement(movement+minBurstMovement) {
		t.Fatal("a burst after a large advance must be reported exactly once")
	}
	detector.arm(movement)
	if count := countEarlyUploads(&detector, &movement); count == 0 || count > 12 {
		t.Fatalf("%d early uploads at the start of a load", count)
	}
	if count := countEarlyUploads(&detector, &movement); count != 0 {
		t.Fatalf("%d early uploads under a steady load", count)
	}
}
