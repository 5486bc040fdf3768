// Package e2e tests the built numero binary, as an operator and its callers meet it.
package e2e
