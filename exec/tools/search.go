package tools

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"runtime"
	"strings"
	"sync"

	"sayso/internal/walk"
	"sayso/protocol"
)

const (
	mostSearchHits = 200
	// searchBatchSize is how many files a worker takes at once: handing them over
	// singly costs about as much as searching them.
	searchBatchSize   = 32
	mostSearchWorkers = 8
)

type searchInput struct {
	Pattern string `json:"pattern"`
	Path    string `json:"path,omitempty"`
	Glob    string `json:"glob,omitempty"`
}

func (f Files) search(in searchInput) protocol.Call {
	target, call := f.locate(cmp.Or(in.Path, "."), protocol.Reads)
	call.Summary = printablePath(in.Pattern) + " in " + call.Summary
	if in.Glob != "" {
		call.Summary += " (" + printablePath(in.Glob) + ")"
	}
	if call.Failure != nil {
		return call
	}
	info, err := target.stat()
	if err == nil && !info.IsDir() {
		err = target.explain(requireOrdinary(info))
	}
	pattern, badPattern := compileSearch(in.Pattern)
	wanted, badGlob := target.globFilter(in.Glob)
	call.Failure = cmp.Or(err, badPattern, badGlob)
	call.Run = func(ctx context.Context, _ func(protocol.Call) error) (string, error) {
		root, err := target.open()
		if err != nil {
			return "", err
		}
		defer root.Close()
		job := searchJob{root: root, target: target, pattern: pattern, room: f.room()}
		if !info.IsDir() {
			return job.inFile(ctx)
		}
		return job.inFiles(ctx, func(yield func(string) bool) {
			for entry := range walk.Files(ctx, root, target.rel, func(rel string) bool { return f.skips(target, rel) }) {
				if entry.Type()&fs.ModeType == 0 && wanted(entry.Path) && !yield(entry.Path) {
					return
				}
			}
		})
	}
	return call
}

// searchJob is what the workers of one search share.
type searchJob struct {
	root    *os.Root
	target  fileTarget
	pattern *searchPattern
	room    int
}

// inFile searches the one file that was named, even if it is secret or huge.
func (j searchJob) inFile(ctx context.Context) (string, error) {
	file, _, err := j.target.openFile(j.root)
	if err != nil {
		return "", err
	}
	defer file.Close()
	var found searchResult
	if err := j.newWorker().scan(ctx, file, j.target.rel, &found); err != nil {
		return "", j.target.explain(err)
	}
	return found.report(j.room), nil
}

type searchBatch struct {
	files []string
	found searchResult
	done  chan struct{}
}

// inFiles searches in parallel, and gathers the results in the order of files.
func (j searchJob) inFiles(ctx context.Context, files iter.Seq[string]) (string, error) {
	workers := min(runtime.GOMAXPROCS(0), mostSearchWorkers)
	todo, inOrder := make(chan *searchBatch, 8*workers), make(chan *searchBatch, 8*workers)
	working, stop := context.WithCancel(ctx)
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			worker := j.newWorker()
			for batch := range todo {
				batch.found = worker.searchAll(working, batch.files)
				close(batch.done)
			}
		})
	}
	group.Go(func() {
		defer close(inOrder)
		defer close(todo)
		for batch := range searchBatches(files) {
			if working.Err() != nil {
				return
			}
			todo <- batch
			inOrder <- batch
		}
	})
	var found searchResult
	for batch := range inOrder {
		if <-batch.done; working.Err() == nil {
			found.add(batch.found)
		}
		if found.isFull() {
			stop()
		}
	}
	stop()
	group.Wait()
	return found.report(j.room), ctx.Err()
}

func searchBatches(files iter.Seq[string]) iter.Seq[*searchBatch] {
	return func(yield func(*searchBatch) bool) {
		batch := &searchBatch{done: make(chan struct{})}
		for file := range files {
			if batch.files = append(batch.files, file); len(batch.files) == searchBatchSize {
				if !yield(batch) {
					return
				}
				batch = &searchBatch{done: make(chan struct{})}
			}
		}
		yield(batch)
	}
}

// searchResult holds the matching lines, and counts the files that were skipped.
type searchResult struct {
	hits                     []string
	secret, huge, unreadable int
}

// isFull waits for one hit too many, which proves that there is more to find.
func (r *searchResult) isFull() bool { return len(r.hits) > mostSearchHits }

func (r *searchResult) add(more searchResult) {
	r.hits = append(r.hits, more.hits...)
	r.secret += more.secret
	r.huge += more.huge
	r.unreadable += more.unreadable
}

func (r *searchResult) report(room int) string {
	var text strings.Builder
	if len(r.hits) == 0 {
		text.WriteString("[no matches]\n")
	}
	for i, hit := range r.hits {
		if i == mostSearchHits || text.Len()+len(hit) > room {
			fmt.Fprintf(&text, "[cut after %s; narrow the pattern, path or glob]\n", countOf(i, "matching line"))
			break
		}
		text.WriteString(hit)
	}
	var skipped []string
	note := func(n int, kind string) {
		if n > 0 {
			skipped = append(skipped, countOf(n, kind))
		}
	}
	note(r.secret, "secret file")
	note(r.huge, "huge file")
	note(r.unreadable, "unreadable file")
	if skipped != nil {
		fmt.Fprintf(&text, "[skipped %s; a file named as path is searched]\n", strings.Join(skipped, ", "))
	}
	return text.String()
}
