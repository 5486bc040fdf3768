package api

// WarningNotArchived is the code of the warning of a write that is committed, but
// that no archive confirmed within two seconds.
const WarningNotArchived = "not_archived"
