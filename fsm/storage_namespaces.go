package fsm

import (
	"context"
	"errors"
	"maps"
	"slices"

	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/rule"
)

const maxNamespaceMembers = 1000

// namespace lists the sequences whose numbers must not collide.
type namespace struct {
	Version uint64 `cbor:"1,keyasint"`
	// Members maps each sequence key to currentMember or, for a former member, to the count of rules that
	// it had used when it left.
	Members map[string]int `cbor:"2,keyasint"`
}

const currentMember = -1

// namespaceStore holds the member list of each namespace.
type namespaceStore struct {
	*state
}

func (s *namespaceStore) getNamespace(tenant, name string) (ns namespace) {
	if t := s.tenants.findTenant(tenant); t != nil && name != "" {
		ns, _ = s.load[namespace](tableNamespace.getTenantPrefix(t.ID) + key(name))
	}
	return ns
}

// moveNamespace moves seq from the namespace of its current revision to that of next.
func (s *namespaceStore) moveNamespace(seq *Sequence, next *Revision) {
	set := func(name string, membership int) {
		if name == "" {
			return
		}
		k := tableNamespace.getTenantPrefix(uint32(seq.ID>>32)) + key(name)
		ns, found := s.load[namespace](k)
		if !found || ns.Members == nil {
			ns.Members = map[string]int{}
		}
		ns.Version++
		ns.Members[next.Key] = membership
		if membership == 0 {
			delete(ns.Members, next.Key)
		}
		s.save(k, &ns)
	}
	if old := seq.Current; old != nil && !old.Deleted {
		set(old.Namespace, len(seq.Used))
	}
	if !next.Deleted {
		set(next.Namespace, currentMember)
	}
}

// checkNeighbours rejects rules that can format the same number as a rule of another member.
func (s *namespaceStore) checkNeighbours(ctx context.Context, tenant, name, space string, rules []*rule.Rule) error {
	members := s.getNamespace(tenant, space).Members
	delete(members, name)
	if len(members) >= maxNamespaceMembers {
		return newError(errorcode.InvalidDefinition, catalog.NamespaceFull(space, maxNamespaceMembers)).withField("namespace")
	}
	for _, neighbour := range slices.Sorted(maps.Keys(members)) {
		otherRules := s.listMemberRules(s.sequences.findSequence(tenant, neighbour), members[neighbour])
		if err := checkDisjoint(ctx, rules, otherRules, space, neighbour); err != nil {
			return err
		}
	}
	return nil
}

// checkDisjoint returns an error that names the neighbour if one of rules shares a text with one of otherRules.
func checkDisjoint(ctx context.Context, rules, otherRules []*rule.Rule, space, neighbour string) error {
	for _, other := range otherRules {
		for _, r := range rules {
			if err := ctx.Err(); err != nil {
				return err
			}
			err := r.CheckNeighbour(other)
			if collision, ok := errors.AsType[*rule.Collision](err); ok {
				collision.Message = catalog.CollisionInNamespace(space, neighbour, collision.Message)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// incrementVersion makes the analyses of a sequence's neighbours that are in flight stale.
func (s *namespaceStore) incrementVersion(seq *Sequence) {
	if name := seq.Current.Namespace; name != "" {
		space := s.getNamespace(seq.Current.Tenant, name)
		space.Version++
		s.save(tableNamespace.getTenantPrefix(seq.ID.getTenantID())+key(name), &space)
	}
}
