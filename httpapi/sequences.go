package httpapi

import (
	"net/http"
	"strconv"
	"strings"

	"example.com/numero/api"
	"example.com/numero/internal/catalog"
	"example.com/numero/service"
)

func sendSequence(w *responseWriter, status int, sequence api.Sequence) error {
	w.setHeader("ETag", `"`+strconv.Itoa(sequence.Revision)+`"`)
	return w.sendJSON(status, sequence)
}

func getSequence(c *requestContext) error {
	sequence, err := c.service.Sequences.Get(c.ctx, c.principal, c.pathValue)
	if err != nil {
		return err
	}
	return sendSequence(&c.response, http.StatusOK, sequence)
}

func listSequences(c *requestContext) error {
	query := service.SequenceQuery{Text: c.query.Get("q"), Category: c.query.Get("category"), PageRequest: c.query.getPage()}
	if c.query.Has("enabled") {
		enabled, err := c.query.getBool("enabled", true)
		if err != nil {
			return err
		}
		query.Enabled = &enabled
	}
	return c.response.sendResult(c.service.Sequences.List(c.ctx, c.principal, query))
}

func listCategories(c *requestContext) error {
	return c.response.sendResult(c.service.Sequences.ListCategories(c.ctx, c.principal, c.query.getPage()))
}

func listRevisions(c *requestContext) error {
	return c.response.sendResult(c.service.Sequences.ListRevisions(c.ctx, c.principal, c.pathValue, c.query.getPage()))
}

// putSequenceBody lets a client send back a sequence as it was read.
type putSequenceBody struct {
	api.Sequence
	api.Attribution
}

func putSequence(c *requestContext) error {
	body, err := decodeBody[putSequenceBody](c)
	if err != nil {
		return err
	}
	request := service.PutRequest{Definition: body.Definition, Attribution: c.query.mergeAttribution(body.Attribution)}
	request.DryRun, err = c.query.getBool("dry_run", false)
	if err != nil {
		return err
	}
	request.Restart, err = c.query.getBool("restart", false)
	if err != nil {
		return err
	}
	request.Preconditions, err = parsePreconditions(c)
	if err != nil {
		return err
	}
	result, err := c.service.Sequences.Put(c.ctx, c.principal, c.pathValue, request)
	if err != nil {
		return err
	}
	status := http.StatusOK
	if result.Created {
		status = http.StatusCreated
	}
	return sendSequence(&c.response, status, result.Sequence)
}

func deleteSequence(c *requestContext) error {
	force, err := c.query.getBool("force", false)
	if err != nil {
		return err
	}
	preconditions, err := parsePreconditions(c)
	if err != nil {
		return err
	}
	request := service.DeleteRequest{Force: force, Attribution: c.query.mergeAttribution(api.Attribution{}), Preconditions: preconditions}
	return c.response.sendNoContent(c.service.Sequences.Delete(c.ctx, c.principal, c.pathValue, request))
}

// parsePreconditions follows RFC 9110: If-None-Match accepts weak entity tags, and If-Match does not.
func parsePreconditions(c *requestContext) (service.Preconditions, error) {
	ifMatch := c.getHeader("If-Match")
	preconditions := service.Preconditions{
		IfMatch:     parseStrongEntityTags(ifMatch),
		IfNoneMatch: parseStrongEntityTags(strings.ReplaceAll(c.getHeader("If-None-Match"), "W/", "")),
	}
	if strings.Contains(ifMatch, "W/") && !preconditions.IfMatch.Any && len(preconditions.IfMatch.Revisions) == 0 {
		return preconditions, service.NewError(api.CodePreconditionFailed, "", catalog.IfMatchWeak())
	}
	return preconditions, nil
}

// parseStrongEntityTags returns nil for an empty header. The quotes of a tag are optional.
func parseStrongEntityTags(header string) *service.RevisionSet {
	if header == "" {
		return nil
	}
	set := new(service.RevisionSet)
	for tag := range strings.SplitSeq(header, ",") {
		tag = strings.Trim(strings.TrimSpace(tag), `"`)
		set.Any = set.Any || tag == "*"
		if revision, err := strconv.Atoi(tag); err == nil {
			set.Revisions = append(set.Revisions, revision)
		}
	}
	return set
}
