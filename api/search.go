package api

// MaxSearchBytes bounds the q parameter of a list.
const MaxSearchBytes = 1024

// The values of a list's sort parameter. Scopes and counters take only SortByName.
const (
	SortByName    = "name"
	SortByCreated = "created"
	// SortByExpires puts tokens that never expire last.
	SortByExpires = "expires"
)
