package snapshot

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"slices"
	"strconv"
	"strings"
)

const (
	segmentSuffix = ".segment"
	// overlapSegments is how many segments that start at or before an index are
	// searched for the entry after it. Nodes that share an archive write
	// overlapping segments for a short time after one of them had a gap.
	overlapSegments = 4
)

// Entry is a committed log entry. Indexes have holes, since only commands are archived.
type Entry struct {
	Index uint64
	Data  []byte
}

func (h History) getSegmentName(after uint64) string {
	return h.getDirectory("log") + formatIndex(after) + segmentSuffix
}

// WriteSegment stores the entries after manifest.After, through manifest.Last.
// It returns fs.ErrExist if a segment already follows that index, which is how
// nodes that share an archive agree on one chain.
func (h History) WriteSegment(ctx context.Context, manifest Manifest, entries []Entry) error {
	record, err := encodeRecord(manifest)
	if err != nil {
		return err
	}
	object := bytes.NewBuffer(record)
	err = h.archive.writeEncrypted(object, func(output io.Writer) error {
		stream, err := NewWriter(output, Header{Cluster: h.ID, Index: manifest.Last.Index, Time: manifest.Time})
		if err != nil {
			return err
		}
		var key [8]byte
		for _, entry := range entries {
			binary.BigEndian.PutUint64(key[:], entry.Index)
			if err := stream.Add(key[:], entry.Data); err != nil {
				return err
			}
		}
		return stream.Close()
	})
	if err != nil {
		return err
	}
	return h.archive.storage.Create(ctx, h.getSegmentName(manifest.After.Index), bytes.NewReader(object.Bytes()))
}

// ReadSegmentManifest returns the manifest of the segment that follows an index, or fs.ErrNotExist.
func (h History) ReadSegmentManifest(ctx context.Context, after uint64) (Manifest, error) {
	return h.archive.readRecord[Manifest](ctx, h.getSegmentName(after))
}

// listSegments returns the After index of each segment, ascending from minIndex.
func (h History) listSegments(ctx context.Context, minIndex uint64) ([]uint64, error) {
	names, err := h.archive.storage.List(ctx, h.getDirectory("log"), formatIndex(minIndex))
	if err != nil {
		return nil, err
	}
	segments := make([]uint64, 0, len(names))
	for _, name := range names {
		digits, isSegment := strings.CutSuffix(name, segmentSuffix)
		if after, err := strconv.ParseUint(digits, 10, 64); isSegment && err == nil {
			segments = append(segments, after)
		}
	}
	return segments, nil
}

// findFirstCoveringSegment returns the offset of the first segment that may hold entries after index.
func findFirstCoveringSegment(segments []uint64, index uint64) int {
	earlierCount, _ := slices.BinarySearch(segments, index+1)
	return max(earlierCount-overlapSegments, 0)
}

// listSegmentsCovering returns the segments that may hold entries after index.
// It widens the listing backward step by step, so as not to list a whole day.
func (h History) listSegmentsCovering(ctx context.Context, index uint64) ([]uint64, error) {
	for span := uint64(1 << 12); ; span <<= 4 {
		minIndex := index - min(index, span)
		segments, err := h.listSegments(ctx, minIndex)
		if err != nil {
			return nil, err
		}
		if first := findFirstCoveringSegment(segments, index); first > 0 || minIndex == 0 || span > 1<<56 {
			return segments[first:], nil
		}
	}
}
