package fsm

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/numero/rule"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata")

// TestScenarios runs testdata/scenarios. A line is a comment, a command, or, if indented, the expected
// output of the command above it. Each log is then applied again, with warm caches and with cold ones,
// and must produce the same state.
func TestScenarios(t *testing.T) {
	for _, path := range must(filepath.Glob("testdata/scenarios/*.txt")) {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			s := &scenario{testMachine: newTestMachine(t), tokens: map[string]TokenHash{}}
			var got strings.Builder
			for line := range strings.Lines(string(must(os.ReadFile(path)))) {
				if strings.HasPrefix(line, " ") {
					continue
				}
				got.WriteString(line)
				if line != "\n" && line[0] != '#' {
					for _, out := range s.runLine(line) {
						got.WriteString("    " + out + "\n")
					}
				}
			}
			checkGolden(t, path, got.String())
			s.checkReplica(func(*Machine) {})
			s.checkReplica(clearCaches)
		})
	}
}

func checkGolden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		check(os.WriteFile(path, []byte(got), 0o644))
	}
	if diff := cmp.Diff(string(must(os.ReadFile(path))), got); diff != "" {
		t.Errorf("%s differs (-expected +got); if that is meant, run with -update:\n%s", path, diff)
	}
}

type scenario struct {
	*testMachine
	backup []pair
	tokens map[string]TokenHash
}

// args are a command's words, and its name=value options. $name=text is a variable.
type args struct {
	words   []string
	options map[string]string
	vars    []rule.Var
}

// invisibleCharacters lets a scenario spell out characters that an editor would hide.
var invisibleCharacters = strings.NewReplacer("<ZWSP>", "\u200b", "<BOM>", "\ufeff", "<SHY>", "\u00ad")

func parseArgs(text string) args {
	a := args{options: map[string]string{}}
	text = invisibleCharacters.Replace(text)
	for field := range strings.FieldsSeq(text) {
		switch name, value, isOption := strings.Cut(field, "="); {
		case !isOption:
			a.words = append(a.words, field)
		case name[0] == '$':
			a.vars = append(a.vars, parseVars(field[1:])...)
		default:
			a.options[name] = value
		}
	}
	return a
}

func (a args) hasWord(word string) bool { return slices.Contains(a.words, word) }

func (a args) getInteger(name string, fallback int64) int64 {
	if text, given := a.options[name]; given {
		return must(strconv.ParseInt(text, 10, 64))
	}
	return fallback
}

func (a args) parseDefinition() Definition {
	d, o := newDefinition(a.words[1]), a.options
	spec := &d.Spec
	spec.Reset, spec.Overflow = must(rule.ParseReset(o["reset"])), must(rule.ParseOverflow(o["overflow"]))
	spec.Start, spec.Step, spec.MaxLength = a.getInteger("start", 1), a.getInteger("step", 1), int(a.getInteger("max_length", 128))
	spec.FiscalStartMonth, spec.SundayWeeks, spec.AllowRepeats = int(a.getInteger("fiscal", 1)), a.hasWord("sunday"), a.hasWord("allow_repeats")
	a.setFormatOptions(spec)
	if o["max"] != "" {
		spec.Max = new(a.getInteger("max", 0))
	}
	if o["per"] != "" {
		spec.Per = strings.Split(o["per"], ",")
	}
	if o["zone"] != "" {
		d.Timezone = o["zone"]
	}
	d.Scoped, d.RefuseNewScopes, d.Disabled, d.NoLedger = a.hasWord("scoped"), a.hasWord("refuse_new_scopes"), a.hasWord("disabled"), a.hasWord("no_ledger")
	d.Namespace, d.FutureDays, d.RetentionDays = o["namespace"], int(a.getInteger("future_days", 1)), int(a.getInteger("retention", 0))
	d.ExactScopes, d.Chronological = a.hasWord("exact_scopes"), a.hasWord("chronological")
	if o["past_days"] != "" {
		d.PastDays = new(int(a.getInteger("past_days", 0)))
	}
	return d
}

// getDateOrToday is the date argument of LocateNumber.
func (s *scenario) getDateOrToday(a args) Date {
	if date := s.parseDate(a); date.Given {
		return date
	}
	offset, _ := getZoneOffset(s.findSequence(a.words[0]).Current.Timezone, s.now)
	return Date{At: rule.Civil(s.now.Unix() + int64(offset))}
}

func (s *scenario) parseDate(a args) Date {
	text := a.options["date"]
	if text == "" {
		return Date{}
	}
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return Date{Given: true, At: rule.Civil(day.Unix())}
	}
	at, zone := must(time.Parse(time.RFC3339, text)), s.findSequence(a.words[0]).Current.Timezone
	offset, _ := getZoneOffset(zone, at)
	return Date{Given: true, At: rule.Civil(at.Unix() + int64(offset)), Zone: zone, Instant: at.Unix()}
}

func (s *scenario) parseReserveItem(a args) ReserveItem {
	o := a.options
	return ReserveItem{
		Sequence: a.words[0], Count: a.getInteger("count", 1), Scope: o["scope"], Vars: a.vars, Date: s.parseDate(a),
		Reference: o["reference"], Holder: o["holder"], Number: o["confirm"], Actor: o["actor"], Source: o["source"],
		IsInteger: a.hasWord("integer"),
	}
}

// parsePosition returns the position of the number in the second word, or else of last=.
func (s *scenario) parsePosition(a args) (Position, error) {
	if len(a.words) < 2 {
		at := s.parseDate(a).At
		return Position{Scope: a.options["scope"], Vars: a.vars, At: at, Value: a.getInteger("last", 0)}, nil
	}
	pos, failure := s.findSequence(a.words[0]).Current.LocateNumber(a.options["scope"], a.words[1], s.getDateOrToday(a))
	if failure != nil {
		return pos, failure
	}
	return pos, nil
}

func (s *scenario) runLine(line string) []string {
	verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
	a := parseArgs(rest)
	switch verb {
	case "clock":
		s.now = must(time.Parse(time.RFC3339, rest))
	case "step-clock":
		s.stepWallClock(must(time.Parse(time.RFC3339, rest)))
	case "format":
		s.format = must(strconv.Atoi(rest))
	case "wait":
		s.now = s.now.Add(must(time.ParseDuration(rest)))
	case "tenant":
		s.tenant = rest
	case "backup":
		s.backup = dumpState(s.Machine)
	case "restore":
		s.restore(s.backup)
	case "tick":
		return []string{fmt.Sprint(s.runDueTicks(), " ticks")}
	case "migrate":
		return []string{fmt.Sprint(s.runMigration(), " steps")}
	case "ranges":
		return s.listRanges(a)
	case "warnings":
		return s.listDefinitionWarnings(a)
	case "preview":
		return s.runPreview(a)
	case "explain", "ledger", "gaps", "counters", "scopes", "refusals", "revisions", "progress", "stored":
		return readView(s.Machine, func(v *View) []string { return s.runRead(v, verb, a) })
	default:
		return s.runWrite(verb, rest)
	}
	return nil
}

func (s *scenario) listDefinitionWarnings(a args) (out []string) {
	op := must(s.planEdit(a.words[0], a.parseDefinition(), a.hasWord("restart")))
	warnings := readView(s.Machine, func(v *View) []DefinitionWarning {
		return must(v.ListDefinitionWarnings(s.tenant, op, rule.Civil(s.now.Unix())))
	})
	for _, warning := range warnings {
		out = append(out, warning.Code+": "+warning.Message.String())
	}
	return out
}

func (s *scenario) runPreview(a args) (out []string) {
	before := computeHash(s.Machine)
	check(s.RunDryRun(s.now, getZoneOffset, func(t *DryRun) {
		allocation := t.Apply(Command{Tenant: s.tenant, Operation: &Reserve{Items: []ReserveItem{s.parseReserveItem(a)}}}).Allocations[0]
		out = []string{strings.Join(formatNumbers(t.GetRevision(&allocation), &allocation), " ")}
	}))
	if computeHash(s.Machine) != before {
		s.tb.Error("a preview changed the state")
	}
	return out
}

// parseItems parses the semicolon-separated items of a reserve or an import.
func parseItems(text string) (items []args) {
	for item := range strings.SplitSeq(text, ";") {
		items = append(items, parseArgs(item))
	}
	return items
}

func (s *scenario) runWrite(verb, rest string) []string {
	items := parseItems(rest)
	a := items[0]
	op, err := s.parseOperation(verb, a, items)
	if err != nil {
		return []string{describeError(err)}
	}
	command := Command{Tenant: s.tenant, Attribution: Attribution{Caller: "app", Actor: a.options["actor"]}, Operation: op}
	if name := a.options["token"]; name != "" {
		command.Token, command.Attribution.Caller = s.tokens[name].ID(), name
	}
	before := s.dumpNumberingState()
	result := s.applyCommands(command.Encode(s.format))[0]
	if (result.Error != nil || result.Replayed && a.options["key"] == "") && !slices.Equal(before, s.dumpNumberingState()) {
		s.tb.Errorf("%s %s was rejected or replayed, and changed the state", verb, rest)
	}
	return s.describeResult(op, result)
}

// dumpNumberingState returns the state without the records that a rejected command also changes.
func (machine *testMachine) dumpNumberingState() (records []string) {
	for _, p := range dumpState(machine.Machine) {
		if !slices.Contains([]table{tableMeta, tableSession, tableClockMark, tableLeaderRun, tableUsage, tableRefusal}, table(p.key[0])) {
			records = append(records, string(p.key), string(p.value))
		}
	}
	return records
}

func (s *scenario) parseOperation(verb string, a args, items []args) (Operation, error) {
	o, name := a.options, ""
	if len(a.words) > 0 {
		name = a.words[0]
	}
	switch verb {
	case "define":
		return s.planEdit(name, a.parseDefinition(), a.hasWord("restart"))
	case "range":
		return parseAddRange(a), nil
	case "delete-scope":
		return NewDeleteScope(name, a.words[1]), nil
	case "delete":
		return &Delete{Key: name, Force: a.hasWord("force"), Revision: s.findSequence(name).Revision}, nil
	case "reserve":
		op := &Reserve{Key: NewIdempotencyKey(o["key"])}
		for _, item := range items {
			op.Items = append(op.Items, s.parseReserveItem(item))
		}
		return op, nil
	case "hold":
		return &Hold{Item: s.parseReserveItem(a), TTL: 30 * 60_000, MaxLiveHolds: a.getInteger("max_live", 0)}, nil
	case "advance":
		pos, err := s.parsePosition(a)
		return &Advance{Sequence: name, Revision: s.findSequence(name).Revision, Position: pos, Today: o["last"] != "" && o["date"] == ""}, err
	case "claim":
		pos, err := s.parsePosition(a)
		return &Claim{Sequence: name, Revision: s.findSequence(name).Revision, Position: pos, Number: a.words[1], Key: NewIdempotencyKey(o["key"])}, err
	case "import":
		op := &Import{Sequence: name, Revision: s.findSequence(name).Revision, ExactScopes: o["exact_scopes"] != ""}
		for i, item := range items {
			if i > 0 {
				item.words = append([]string{name}, item.words...)
			}
			if len(item.words) > 1 {
				row, failure := s.findSequence(name).Current.LocateImportedNumber(item.options["scope"], item.words[1], s.getDateOrToday(item), o["keep_unmatched"] != "")
				if failure != nil {
					return nil, failure
				}
				row.Reference = item.options["reference"]
				op.Rows = append(op.Rows, row)
				continue
			}
			pos, err := s.parsePosition(item)
			if err != nil {
				return nil, err
			}
			op.Rows = append(op.Rows, ImportRow{Position: pos, IsLast: true, Reference: item.options["reference"]})
		}
		rowErrors := readView(s.Machine, func(v *View) []*CommandError {
			return must(v.CheckNeighbourNumbers(must(v.GetSequence(s.tenant, name)), op))
		})
		if len(rowErrors) > 0 {
			return nil, rowErrors[0]
		}
		return op, nil
	case "void":
		return s.planVoid(name, o["scope"], a.words[1], o["reason"], s.getDateOrToday(a))
	case "close":
		return &Close{Sequence: name, Scope: o["scope"], Through: must(rule.ParseDay(a.words[1])), Reopen: a.hasWord("reopen"), KeepLater: a.hasWord("keep_later")}, nil
	case "scope":
		return &SetScope{Sequence: name, Scope: a.words[1], Disabled: a.hasWord("disabled"), Distinct: a.hasWord("distinct")}, nil
	case "erase":
		return NewErase(name, o["scope"], a.vars, o["reference"], o["by"]), nil
	case "token":
		s.tokens[name] = TokenHash{byte(len(s.tokens) + 1)}
		token := Token{Hash: s.tokens[name], Name: name, Role: "reserve", Tenant: o["tenant"]}
		if o["for"] != "" {
			token.ExpiresAt = s.now.Add(must(time.ParseDuration(o["for"]))).UnixMilli()
		}
		if o["key"] != "" {
			token.Derivation = &TokenDerivation{KeyDigest: computeDigest(o["key"]), RequestDigest: computeDigest(name)}
		}
		return &CreateToken{Token: token}, nil
	case "revoke":
		return &RevokeToken{ID: s.tokens[name].ID()}, nil
	case "create-tenant":
		return &CreateTenant{Key: NewIdempotencyKey(o["key"])}, nil
	case "delete-tenant":
		return &DeleteTenant{}, nil
	case "seal":
		return &SealForFinalBackup{}, nil
	case "download-backup":
		return &RecordAction{Action: ActionDownloadBackup}, nil
	case "seal-after-rollback":
		return &SealOnEvidence{Reason: SealRollback, History: s.GetLineage("original").History, Member: name}, nil
	case "unseal":
		op := &Unseal{Skip: a.getInteger("skip", 0)}
		if name != "" {
			op.Sequences = map[string]int64{name: a.getInteger("by", 0)}
		}
		return op, nil
	case "read-counter":
		return &ReadCounter{CounterKey: CounterKey{Sequence: name, Scope: o["scope"]}}, nil
	case "advance-if-unused":
		return &AdvanceIfUnused{Sequence: name, Position: Position{Scope: o["scope"], Value: a.getInteger("last", 0)}}, nil
	case "lift-floor":
		return &LiftFloor{Sequences: a.words}, nil
	}
	return nil, errors.New("the scenario has an unknown command: " + verb)
}
