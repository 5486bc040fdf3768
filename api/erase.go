package api

// EraseRequest is the body of POST /v1/sequences/{key}/erase. A record matches
// when it has every field that is given; Actor is one of those fields.
type EraseRequest struct {
	Scope     string            `json:"scope,omitempty"`
	Vars      map[string]string `json:"vars,omitempty"`
	Reference string            `json:"reference,omitempty"`
	Actor     string            `json:"actor,omitempty"`
	Source    string            `json:"source,omitempty"`
}

// Erasure counts what an EraseRequest changed.
type Erasure struct {
	Records  int64 `json:"records"`
	Counters int64 `json:"counters"`
}
