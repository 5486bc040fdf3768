package devcluster

import (
	"context"
	_ "embed" // for the examples
	"errors"
	"fmt"
	"strings"

	"example.com/numero/api"
	"example.com/numero/cmd/numero/internal/definitions"
	"example.com/numero/internal/catalog"
	"example.com/numero/service"
)

//go:embed examples.yaml
var examples string

// defineSequences saves the configured sequences at every start. It saves the examples
// only if no sequence exists, so that it never undoes an edit of one.
func (c *Cluster) defineSequences(ctx context.Context) error {
	operations := c.nodes[0].Service
	principal, err := operations.Authenticator.Authenticate(ctx, service.Credentials{Token: c.config.Token})
	if err != nil {
		return err
	}
	entries, shouldSave := c.config.Sequences, true
	if entries == nil {
		existing, err := operations.Sequences.List(ctx, principal, service.SequenceQuery{PageSize: 1})
		if err != nil {
			return err
		}
		shouldSave = len(existing.Items) == 0
		entries, err = definitions.Read(strings.NewReader(examples))
		if err != nil {
			return err
		}
	}
	for _, entry := range entries {
		if shouldSave {
			_, err = operations.Sequences.Put(ctx, principal, entry.Key, service.PutRequest{Definition: entry.Definition})
			if c.config.Sequences == nil && errors.Is(err, api.CodeConflict) {
				return nil // an earlier release allowed the deletion of the default tenant, which then takes no examples
			}
			if err != nil {
				return fmt.Errorf("cannot define %s, on line %d: %w", entry.Key, entry.Line, service.ConvertError(err).Localize(catalog.English))
			}
		}
		if c.Example == "" {
			if _, err := operations.Previews.Preview(ctx, principal, entry.Key, api.Draw{}); err == nil {
				c.Example = entry.Key
			}
		}
	}
	return nil
}
