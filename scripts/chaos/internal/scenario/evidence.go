//go:build linux

package scenario

import (
	"bufio"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"os"
	"path/filepath"
	"time"

	"example.com/numero/scripts/chaos/internal/history"
)

// saveEvidence writes the round's history beside the nodes' logs.
func (r *round) saveEvidence() error {
	return errors.Join(
		writeJSONLines(filepath.Join(r.Dir, "history.jsonl"), r.workload.operations),
		writeJSONLines(filepath.Join(r.Dir, "faults.jsonl"), r.Faults),
		writeJSONLines(filepath.Join(r.Dir, "findings.jsonl"), r.Findings),
		writeJSONLines(filepath.Join(r.Dir, "records.json"), []map[string]history.SequenceRecords{r.records}),
		writeJSONLines(filepath.Join(r.Dir, "round.json"), []Options{r.Options}),
	)
}

var durationsAsSeconds = json.WithMarshalers(json.MarshalToFunc(func(encoder *jsontext.Encoder, duration time.Duration) error {
	return encoder.WriteToken(jsontext.Float(duration.Seconds()))
}))

func writeJSONLines[T any](path string, values []T) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffer := bufio.NewWriter(file)
	encoder := jsontext.NewEncoder(buffer, jsontext.AllowInvalidUTF8(true))
	for _, value := range values {
		err = errors.Join(err, json.MarshalEncode(encoder, value, durationsAsSeconds))
	}
	return errors.Join(err, buffer.Flush(), file.Close())
}
