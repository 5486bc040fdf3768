package httpapi

import (
	"encoding/json/jsontext"
	"encoding/json/v2"

	"example.com/numero/api"
	"example.com/numero/internal/catalog"
	"example.com/numero/service"
)

func previewSequence(c *requestContext) error {
	request, err := decodeBody[api.Draw](c)
	if err != nil {
		return err
	}
	preview, err := c.service.Previews.Preview(c.ctx, c.principal, c.pathValue, request)
	if err != nil {
		return err
	}
	return sendPreview(&c.response, &preview)
}

func previewDefinition(c *requestContext) error {
	request, err := decodePreviewRequest(c)
	if err != nil {
		return err
	}
	preview, err := c.service.Previews.PreviewDefinition(c.ctx, c.principal, request)
	if err != nil {
		return err
	}
	return sendPreview(&c.response, &preview)
}

// flatPreviewRequest is the body of a PUT with the fields of a reserve added.
// Vars holds either the definition's rules or the reserve's values.
type flatPreviewRequest struct {
	api.Definition
	api.Attribution
	Sequence string         `json:"sequence"`
	Count    *int           `json:"count"`
	Scope    string         `json:"scope"`
	Date     string         `json:"date"`
	Vars     jsontext.Value `json:"vars"`
}

// decodePreviewRequest accepts an api.PreviewRequest or, if the body has a
// format field, a flatPreviewRequest.
func decodePreviewRequest(c *requestContext) (api.PreviewRequest, error) {
	fields, err := decodeBody[map[string]jsontext.Value](c)
	if err != nil {
		return api.PreviewRequest{}, err
	}
	if fields["format"] == nil {
		return decodeBody[api.PreviewRequest](c)
	}
	flat, err := decodeBody[flatPreviewRequest](c)
	request := api.PreviewRequest{Definition: flat.Definition, Sequence: flat.Sequence, Count: flat.Count, Scope: flat.Scope, Date: flat.Date}
	if err != nil || flat.Vars == nil || json.Unmarshal(flat.Vars, &request.Vars) == nil {
		return request, err
	}
	request.Vars = nil
	if json.Unmarshal(flat.Vars, &request.Definition.Vars, decodeOptions) != nil {
		return request, service.NewInvalidError("vars", catalog.PreviewVariablesMixed())
	}
	return request, nil
}

// sendPreview streams an api.Preview.
func sendPreview(w *responseWriter, preview *service.Preview) error {
	return w.streamBody(func() error {
		w.beginJSON("{")
		appendReservationFields(w, &preview.Reservation)
		w.buffer = appendJSON(append(w.buffer, `,"resolved_reset":`...), preview.ResolvedReset)
		if preview.NextPeriod != nil {
			w.buffer = appendJSON(append(w.buffer, `,"next_period":`...), preview.NextPeriod)
		}
		return w.endJSON("}")
	})
}
