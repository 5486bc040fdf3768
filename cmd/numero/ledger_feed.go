package main

import (
	"bufio"
	"context"
	"encoding/json/v2"
	"errors"
	"slices"
	"strings"

	"example.com/numero/api"
	"example.com/numero/client"
	"example.com/numero/cmd/numero/internal/terminal"
)

// printFeed prints a line for each record of the tenant's feed: up to its end or,
// with --follow, until the command is interrupted.
func (c *ledgerCmd) printFeed(ctx context.Context, term *terminal.Terminal, numero *client.Client) error {
	output := bufio.NewWriter(term.Out)
	recordCount := 0
	for page, err := range numero.FollowFeed(ctx, client.FeedQuery{After: c.After, Sequence: c.Key, Expand: c.Expand}) {
		if err != nil {
			return err
		}
		for index := range page.Items {
			err := writeFeedLine(output, &page.Items[index], c.JSON)
			recordCount++
			if err != nil || recordCount == c.Limit {
				return errors.Join(err, output.Flush())
			}
		}
		if err := output.Flush(); err != nil || !c.Follow && !page.HasMore {
			return err
		}
	}
	return nil
}

// writeFeedLine writes JSON Lines, or text whose columns are not aligned, because later lines are not known.
func writeFeedLine(output *bufio.Writer, record *api.Record, asJSON bool) error {
	if asJSON {
		return errors.Join(json.MarshalWrite(output, record, json.Deterministic(true)), output.WriteByte('\n'))
	}
	cells := append([]string{record.ID, record.Sequence}, recordRow(*record)...)
	cells = slices.DeleteFunc(cells, func(cell string) bool { return cell == "" })
	_, err := output.WriteString(terminal.Plain(strings.Join(cells, "  ")) + "\n")
	return err
}
