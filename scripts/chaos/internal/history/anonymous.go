package history

// anonymousReserves attributes the records that have no actor. INCR sends none,
// and only reserves with equal attribution are coalesced.
type anonymousReserves struct {
	// succeeded is keyed by the counter and the first value.
	succeeded map[counterValue]*Operation
	// unknownCount counts the reserves with an unknown outcome, by counter and count.
	unknownCount map[counterValue]int
}

type counterValue struct {
	Counter
	value int64
}

func (h History) indexAnonymousReserves() anonymousReserves {
	index := anonymousReserves{map[counterValue]*Operation{}, map[counterValue]int{}}
	for _, op := range h.Operations {
		if !op.Anonymous || op.Kind != Reserve {
			continue
		}
		switch part := op.Parts[0]; op.Outcome {
		case Succeeded:
			index.succeeded[counterValue{part.Counter, part.First}] = op
		case Unknown:
			index.unknownCount[counterValue{part.Counter, int64(part.Count)}]++
		}
	}
	return index
}

// findOperation returns the reserve that received the values of e. If none did, it
// uses up a reserve of that count with an unknown outcome, and returns a stand-in
// that spans the whole history. It returns nil if none is left.
func (index anonymousReserves) findOperation(e effect) *Operation {
	if op := index.succeeded[counterValue{e.Counter, e.first}]; op != nil {
		return op
	}
	countKey := counterValue{e.Counter, e.last - e.first + 1}
	if index.unknownCount[countKey] == 0 {
		return nil
	}
	index.unknownCount[countKey]--
	return &Operation{ID: -1, Kind: Reserve, Outcome: Unknown, Anonymous: true, Parts: []Part{{Counter: e.Counter, Count: int(countKey.value)}}}
}
