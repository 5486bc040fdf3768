package api

// Explanation is the response to GET /v1/sequences/{key}/explain?number=&scope=.
// GET /v1/explain?number=&scope= gives a Page of them: one for each sequence,
// and without a scope each scope, that could print the number.
type Explanation struct {
	Sequence string `json:"sequence"`
	Number   string `json:"number"`
	Scope    string `json:"scope,omitempty"`
	Status   Status `json:"status"`
	Detail   string `json:"detail"`
	Value    *Value `json:"value,omitempty"`
	Period   string `json:"period,omitempty"`
	// Records are the ledger's records of the number, oldest first.
	Records []Record `json:"records"`
}
