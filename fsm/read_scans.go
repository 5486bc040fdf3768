package fsm

import "example.com/numero/rule"

// The scans in this file visit records in storage order, which follows their
// hashes. A caller that needs another order sorts what it visits.

// ScannedScope is a scope with the id that identifies it even after erasure.
type ScannedScope struct {
	Scope
	ID string
}

// ScanScopes visits the scopes of a sequence, or only the named one, until visit
// returns an error. A sequence that is not scoped has one scope, without a text.
func (v *View) ScanScopes(seq *Sequence, only string, visit func(ScannedScope) error) (err error) {
	defer recoverStorageError(&err)
	if err := v.checkScopeFilter(only); err != nil {
		return err
	}
	if !seq.Current.Scoped && only == "" {
		return visit(ScannedScope{ID: emptyTag})
	}
	for k, data := range v.state.scanPrefix(getScopePrefix(tableScope, seq, only)) {
		scope := parse[Scope](data)
		if scope.isDeleted {
			continue
		}
		if !v.selection.includesScope(scopeID(k[sequencePrefixLen:])) {
			continue
		}
		err = visit(ScannedScope{Scope: scope, ID: string(k[sequencePrefixLen:])})
		if err != nil {
			return err
		}
	}
	return nil
}

// ScanCounters visits the counters of one scope.
func (v *View) ScanCounters(seq *Sequence, scope ScannedScope, visit func(CounterID, ListedCounter)) (err error) {
	defer recoverStorageError(&err)
	for k, data := range v.state.scanPrefix(tableCounter.getSequencePrefix(seq.ID) + key(scope.ID)) {
		id := CounterID(k[sequencePrefixLen:])
		if counter := v.state.counters.describeCounter(seq, id, parse[Counter](data)); v.isCounterInDates(&counter) {
			visit(id, counter)
		}
	}
	return nil
}

// ListPrintingRules returns the current rule of a sequence, and each earlier one under which it has issued.
func (v *View) ListPrintingRules(seq *Sequence) (rules []*rule.Rule, err error) {
	defer recoverStorageError(&err)
	rules = []*rule.Rule{seq.Current.Rule}
	for _, serial := range seq.Used {
		if serial != seq.Revision {
			rules = append(rules, v.state.sequences.getRevision(seq.ID, serial).Rule)
		}
	}
	return rules, nil
}

// FindTenant returns nil if the tenant does not exist or was deleted.
func (v *View) FindTenant(name string) (tenant *Tenant, err error) {
	defer recoverStorageError(&err)
	stored := v.state.tenants.findTenant(name)
	if stored == nil || stored.Deleted {
		return nil, nil
	}
	tenant = new(*stored)
	tenant.Name = name
	return tenant, nil
}
