package fsm

import "fmt"

// storageError is the panic value that carries a storage error up to the exported method that was
// called. No command can continue after one, so internal functions do not return it.
type storageError struct{ err error }

func check(err error) {
	if err != nil {
		panic(storageError{err})
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

// recoverStorageError, when deferred, converts a storageError panic into an error.
func recoverStorageError(err *error) {
	switch r := recover().(type) {
	case nil:
	case storageError:
		*err = fmt.Errorf("state: %w", r.err)
	default:
		panic(r)
	}
}
