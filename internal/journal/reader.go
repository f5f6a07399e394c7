package journal

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"os"

	"sayso/loop"
)

// maxRecord is above the largest task or compaction that can be written.
const maxRecord = 256 << 20

// Record is one line of a journal: an event, or else a header.
type Record struct {
	Event  loop.Event
	Header Header
	// Line is valid until the next record is read.
	Line []byte
}

// Reader reads one journal.
type Reader struct {
	ID string
	// Header is the latest one.
	Header Header
	// Warnings name the records that reading had to leave out.
	Warnings []string

	path string
	file *os.File
	// whole is the length of the file up to its last line break.
	whole int64
	// unended is set if the last record is good but lacks its line break.
	unended bool
}

// Read opens a session for reading, whether or not it is in use.
func (s Store) Read(id string) (*Reader, error) { return s.open(id, os.O_RDONLY) }

// Resume opens a session and locks it. Read its Records, then call Writer.
func (s Store) Resume(id string) (*Reader, error) { return s.open(id, os.O_RDWR|os.O_APPEND) }

func (s Store) open(id string, mode int) (*Reader, error) {
	file, err := os.OpenFile(s.path(id), mode, 0)
	if err != nil {
		return nil, err
	}
	r := &Reader{ID: id, path: s.path(id), file: file}
	if mode != os.O_RDONLY {
		err = lock(file)
	}
	for line := range r.lines() {
		if header, ok := asHeader(line); ok && err == nil {
			if r.Header = header; header.Version > version {
				err = fmt.Errorf("has format version %d, and this sayso knows up to %d; upgrade sayso", header.Version, version)
			}
		}
	}
	if err != nil {
		r.Close()
		return nil, fmt.Errorf("the session %s %w", id, err)
	}
	return r, nil
}

func asHeader(line []byte) (header Header, ok bool) {
	// An event's text could hold the word only with its quotes escaped.
	return header, bytes.Contains(line, []byte(`"`+headerType+`"`)) && json.Unmarshal(line, &header) == nil && header.Type == headerType
}

// lines yields each line from the start, with its line break if it has one.
func (r *Reader) lines() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		scanner := bufio.NewScanner(io.NewSectionReader(r.file, 0, 1<<62))
		scanner.Buffer(nil, maxRecord)
		scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
			if end := bytes.IndexByte(data, '\n') + 1; end > 0 {
				return end, data[:end], nil
			} else if atEOF && len(data) > 0 {
				return len(data), data, nil
			}
			return 0, nil, nil
		})
		for scanner.Scan() {
			if !yield(scanner.Bytes()) {
				return
			}
		}
		if err := scanner.Err(); err != nil {
			r.Warnings, r.whole = append(r.Warnings, fmt.Sprintf("%s could not be read to its end: %v", r.path, err)), -1
		}
	}
}

// Records yields the good records. A damaged line costs that record only.
func (r *Reader) Records() iter.Seq[Record] {
	return func(yield func(Record) bool) {
		r.whole = 0
		number := 0
		for raw := range r.lines() {
			number++
			ended := bytes.HasSuffix(raw, []byte("\n"))
			if ended {
				r.whole += int64(len(raw))
			}
			// A power cut can leave zeros where a block was not written.
			line := bytes.Trim(raw[bytes.LastIndexByte(raw, 0)+1:], " \t\r\n\ufeff")
			event, err := loop.UnmarshalEvent(line)
			header, isHeader := Header{}, false
			if event == nil {
				header, isHeader = asHeader(line)
			}
			good := err == nil && (event != nil || isHeader)
			if r.unended = good && !ended; !good && len(bytes.TrimSpace(raw)) > 0 || bytes.IndexByte(raw, 0) >= 0 {
				r.Warnings = append(r.Warnings, fmt.Sprintf("%s:%d: a damaged or unfinished record was left out.", r.path, number))
			}
			if good && !yield(Record{event, header, line}) {
				return
			}
		}
	}
}

// Events yields the events of Records.
func (r *Reader) Events() iter.Seq[loop.Event] {
	return func(yield func(loop.Event) bool) {
		for record := range r.Records() {
			if record.Event != nil && !yield(record.Event) {
				return
			}
		}
	}
}

// Writer takes over a resumed journal whose Records have all been read. It mends
// a torn tail first, so that the next record cannot fuse with it.
func (r *Reader) Writer() *Writer {
	w := &Writer{path: r.path, file: r.file}
	if info, err := r.file.Stat(); r.unended || err != nil || info.Size() != r.whole && (r.whole < 0 || r.file.Truncate(r.whole) != nil) {
		w.backlog = []byte("\n")
	}
	return w
}

// Close ends reading. After Writer, close that instead.
func (r *Reader) Close() { _ = r.file.Close() }
