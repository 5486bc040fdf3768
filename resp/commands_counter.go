package resp

import (
	"strconv"
	"strings"

	"github.com/tidwall/redcon"

	"example.com/numero/api"
	"example.com/numero/internal/catalog"
	"example.com/numero/service"
)

func parseInteger(argument []byte) (int64, error) {
	value, err := strconv.ParseInt(string(argument), 10, 64)
	if err != nil {
		return 0, service.NewInvalidError("", catalog.RedisNotAnInteger(string(argument)))
	}
	return value, nil
}

func parseReserve(_ *connection, arguments [][]byte) (step, error) {
	call := &api.Call{Sequence: string(arguments[0])}
	var count string
	textOptions := map[string]*string{
		"COUNT": &count, "SCOPE": &call.Scope, "DATE": &call.Date, "REFERENCE": &call.Reference, "KEY": &call.IdempotencyKey,
		"ACTOR": &call.Actor, "SOURCE": &call.Source,
	}
	for options := arguments[1:]; len(options) > 0; {
		option := strings.ToUpper(string(options[0]))
		if option == "VAR" && len(options) >= 3 {
			name := string(options[1])
			if _, found := call.Vars[name]; found {
				return step{}, service.NewInvalidError("", catalog.RedisOptionRepeated("VAR "+name))
			}
			if call.Vars == nil {
				call.Vars = map[string]string{}
			}
			call.Vars[name] = string(options[2])
			options = options[3:]
			continue
		}
		target := textOptions[option]
		switch {
		case target == nil || len(options) < 2 || len(options[1]) == 0:
			return step{}, service.NewInvalidError("", catalog.RedisOptionInvalid(string(options[0])))
		case *target != "":
			return step{}, service.NewInvalidError("", catalog.RedisOptionRepeated(option))
		}
		*target = string(options[1])
		options = options[2:]
	}
	if count != "" {
		value, err := parseInteger([]byte(count))
		if err != nil {
			return step{}, err
		}
		call.Count = new(int(value))
	}
	return step{request: service.PipelineCommand{Kind: service.CommandReserve, Call: call}, writeResult: writeNumbers}, nil
}

func writeNumbers(w *replyWriter, result *service.PipelineResult) {
	w.writeNumbers(&result.Reservation)
}

func parseIncrement(_ *connection, arguments [][]byte) (parsed step, err error) {
	parsed = step{request: service.PipelineCommand{Kind: service.CommandIncrement, Key: string(arguments[0]), Value: 1}, writeResult: writeIncremented}
	if len(arguments) == 2 {
		parsed.request.Value, err = parseInteger(arguments[1])
	}
	if parsed.request.Value < 0 {
		err = service.NewInvalidError("", catalog.RedisDecrementUnsupported("INCRBY"))
	}
	return parsed, err
}

func writeIncremented(w *replyWriter, result *service.PipelineResult) {
	w.writeInteger(result.Reservation.GetLast())
}

func newReadParser(writeResult func(*replyWriter, *service.PipelineResult)) func(*connection, [][]byte) (step, error) {
	return func(_ *connection, arguments [][]byte) (step, error) {
		return step{request: service.PipelineCommand{Kind: service.CommandReadCounter, Key: string(arguments[0])}, writeResult: writeResult}, nil
	}
}

func writeLastValue(w *replyWriter, result *service.PipelineResult) {
	if result.WasUsed {
		w.buffer = redcon.AppendBulkInt(w.buffer, result.LastValue)
	} else {
		w.buffer = w.appendNull(w.buffer)
	}
}

// writeChoice writes one of two integers, by whether the counter had been used.
func writeChoice(w *replyWriter, result *service.PipelineResult, ifUsed, ifUnused int64) {
	if result.WasUsed {
		w.writeInteger(ifUsed)
	} else {
		w.writeInteger(ifUnused)
	}
}

func writeIsUsed(w *replyWriter, result *service.PipelineResult)     { writeChoice(w, result, 1, 0) }
func writeTimeToLive(w *replyWriter, result *service.PipelineResult) { writeChoice(w, result, -1, -2) }
func writeWasSet(w *replyWriter, result *service.PipelineResult)     { writeChoice(w, result, 0, 1) }

// parseExpire accepts the command and ignores its time, because a counter is never forgotten.
func parseExpire(_ *connection, arguments [][]byte) (step, error) {
	_, err := parseInteger(arguments[1])
	request := service.PipelineCommand{Kind: service.CommandCheckKey, Key: string(arguments[0])}
	return step{request: request, writeResult: func(w *replyWriter, _ *service.PipelineResult) { w.writeInteger(1) }}, err
}

func parseSetIfUnused(_ *connection, arguments [][]byte) (step, error) {
	value, err := parseInteger(arguments[1])
	return step{request: service.PipelineCommand{Kind: service.CommandSetIfUnused, Key: string(arguments[0]), Value: value}, writeResult: writeWasSet}, err
}

// parseSet accepts SET only with NX. It ignores an expiry, as parseExpire does.
func parseSet(c *connection, arguments [][]byte) (step, error) {
	hasNX := false
	for options := arguments[2:]; len(options) > 0; options = options[1:] {
		switch option := strings.ToUpper(string(options[0])); {
		case option == "NX":
			hasNX = true
		case option == "KEEPTTL":
		case (option == "EX" || option == "PX" || option == "EXAT" || option == "PXAT") && len(options) > 1:
			options = options[1:]
			if _, err := parseInteger(options[0]); err != nil {
				return step{}, err
			}
		default:
			return step{}, newUnsupportedError("SET")
		}
	}
	if !hasNX {
		return step{}, newUnsupportedError("SET")
	}
	parsed, err := parseSetIfUnused(c, arguments)
	parsed.writeResult = writeSetStatus
	return parsed, err
}

func writeSetStatus(w *replyWriter, result *service.PipelineResult) {
	if result.WasUsed {
		w.buffer = w.appendNull(w.buffer)
	} else {
		w.buffer = redcon.AppendOK(w.buffer)
	}
}
