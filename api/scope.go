package api

// Scope is one item of GET /v1/sequences/{key}/scopes, and the response to POST.
type Scope struct {
	Scope         string `json:"scope"`
	Enabled       bool   `json:"enabled"`
	ClosedThrough string `json:"closed_through,omitempty"`
	Erased        bool   `json:"erased,omitzero"`
}

// ScopeRequest is the body of POST /v1/sequences/{key}/scopes.
type ScopeRequest struct {
	Scope   string `json:"scope"`
	Enabled *bool  `json:"enabled,omitempty"`
	// Distinct registers a scope that looks like an existing one.
	Distinct bool `json:"distinct,omitzero"`
	Attribution
}

// CloseRequest is the body of POST /v1/sequences/{key}/close, and its response.
// Without a scope it closes all of them.
type CloseRequest struct {
	Through string `json:"through"`
	Scope   string `json:"scope,omitempty"`
	// Reopen allows opening the closed dates after Through. In the response it
	// says whether any were opened.
	Reopen bool `json:"reopen,omitzero"`
	// KeepLater closes all scopes even if some are closed through a later date, and leaves those as they are.
	KeepLater bool `json:"keep_later,omitzero"`
	Attribution
}
