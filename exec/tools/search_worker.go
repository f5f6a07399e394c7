package tools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"

	"sayso/internal/secrets"
)

const (
	// hugeSearchFile is the size above which a file is data, and searched only by name.
	hugeSearchFile  = 8 << 20
	searchBuffer    = 128 << 10
	widestSearchHit = 300
)

// searchWorker searches one file at a time, and reuses its memory for the next.
type searchWorker struct {
	searchJob
	finder *lineFinder
	buffer []byte
}

func (j searchJob) newWorker() *searchWorker {
	return &searchWorker{j, j.pattern.newFinder(), make([]byte, searchBuffer)}
}

func (w *searchWorker) searchAll(ctx context.Context, files []string) (found searchResult) {
	// A root opens each folder of a path in turn, so neighbours share the last one.
	for len(files) > 0 {
		dir, n := path.Dir(files[0]), 1
		for n < len(files) && path.Dir(files[n]) == dir {
			n++
		}
		w.searchFolder(ctx, dir, files[:n], &found)
		files = files[n:]
	}
	return found
}

func (w *searchWorker) searchFolder(ctx context.Context, dir string, files []string, found *searchResult) {
	folder, err := w.root.OpenRoot(dir + "/.")
	if err != nil {
		found.unreadable += len(files)
		return
	}
	defer folder.Close()
	for _, rel := range files {
		if found.isFull() || ctx.Err() != nil {
			return
		}
		w.searchFile(ctx, folder, rel, found)
	}
}

func (w *searchWorker) searchFile(ctx context.Context, folder *os.Root, rel string, found *searchResult) {
	if secrets.IsFile(rel) {
		found.secret++
		return
	}
	file, info, err := openOrdinary(folder, path.Base(rel))
	if err != nil {
		found.unreadable++
		return
	}
	defer file.Close()
	if info.Size() > hugeSearchFile {
		found.huge++
	} else if _, failed := errors.AsType[*os.PathError](w.scan(ctx, file, rel, found)); failed {
		found.unreadable++ // the other errors are about binaries, which nobody misses
	}
}

// scan adds the matching lines of a file to found, a buffer of whole lines at a time.
func (w *searchWorker) scan(ctx context.Context, file io.Reader, rel string, found *searchResult) error {
	number, kept := 1, 0
	for first := true; ctx.Err() == nil; first = false {
		n, err := io.ReadFull(file, w.buffer[kept:])
		atEnd := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if err != nil && !atEnd {
			return err
		}
		text := w.buffer[:kept+n]
		if first {
			if err := requireText(text); err != nil {
				return err
			}
			text = bytes.TrimPrefix(text, []byte(byteOrderMark))
		}
		whole := len(text)
		if !atEnd {
			whole = bytes.LastIndexByte(text, '\n') + 1
		}
		if w.collect(text[:whole], rel, number, found); atEnd || found.isFull() {
			return nil
		}
		number += bytes.Count(text[:whole], []byte("\n"))
		if kept = copy(w.buffer, text[whole:]); kept > hugeSearchFile {
			return fmt.Errorf("line %d is longer than %d MiB; use grep -o", number, hugeSearchFile>>20)
		}
		if kept > len(w.buffer)/2 {
			w.buffer = slices.Grow(w.buffer, len(w.buffer))[:2*len(w.buffer)]
		}
	}
	return ctx.Err()
}

// collect adds the hits in text, whose first line has the given number.
func (w *searchWorker) collect(text []byte, rel string, number int, found *searchResult) {
	counted := 0
	for start, line := range w.finder.matches(text) {
		number += bytes.Count(text[counted:start], []byte("\n"))
		counted = start
		width, focus := min(widestSearchHit, w.room/2), 0
		if len(line) > width {
			focus = w.pattern.exact.FindIndex(line)[0]
		}
		found.hits = append(found.hits, fmt.Sprintf("%s:%d:%s\n", w.target.show(rel), number, lineExcerpt(line, focus, width)))
		if found.isFull() {
			return
		}
	}
}
