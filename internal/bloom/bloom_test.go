package bloom

import (
	"strconv"
	"testing"
)

func TestFullFilterHasNoFalseNegativesAndFewFalsePositives(t *testing.T) {
	const capacity = 1 << 14
	filter := New(capacity)
	for index := range capacity {
		filter.Add(strconv.Itoa(index))
	}
	falsePositives := 0
	for index := range capacity {
		if !filter.MayContain(strconv.Itoa(index)) {
			t.Fatalf("key %d was added, but is reported absent", index)
		}
		if filter.MayContain("absent" + strconv.Itoa(index)) {
			falsePositives++
		}
	}
	if falsePositives > capacity/50 {
		t.Errorf("%d of %d absent keys are reported present, expected under 2%%", falsePositives, capacity)
	}
}
