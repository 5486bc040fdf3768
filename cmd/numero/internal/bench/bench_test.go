package bench

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"testing"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"example.com/numero/client"
)

func TestRunCatchesAServerThatRepeats(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"numbers":["A-1"],"first":"1","last":"1","period":"","warnings":[]}`)
	}))
	defer server.Close()
	b, err := New(client.Config{URLs: []string{server.URL}}, Load{Via: ViaHTTP, Callers: 3, Batch: 1, Sequences: 2, Duration: time.Minute, Calls: 20})
	if err != nil {
		t.Fatal(err)
	}
	if result, err := b.Run(t.Context()); err != nil || result.Calls != 20 || result.Duplicates != 18 {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestBucketsSpanTheLatencies(t *testing.T) {
	h := hdrhistogram.New(1, int64(time.Hour), 3)
	if err := errors.Join(h.RecordValues(int64(1500*time.Microsecond), 3), h.RecordValue(int64(7*time.Millisecond))); err != nil {
		t.Fatal(err)
	}
	if actual, expected := groupIntoBuckets(h), []Bucket{{2, 3}, {5, 0}, {10, 1}}; !reflect.DeepEqual(actual, expected) {
		t.Errorf("got %v, expected %v", actual, expected)
	}
}
