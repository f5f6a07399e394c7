package checkpoint

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"testing"
	"time"
)

func BenchmarkStepInAnEmptyWorkspace(b *testing.B) {
	f := newFixture(b, "")
	for b.Loop() {
		f.around(Label{}, func() {})
	}
}

func BenchmarkStepThatEditsOneFile(b *testing.B) {
	f := newFixture(b, "")
	file, err := os.Create(f.work + "/f")
	f.check(err)
	defer file.Close()
	for i := 0; b.Loop(); i++ {
		f.around(Label{}, func() { _, err := fmt.Fprintln(file, i); f.check(err) })
	}
}

// BenchmarkScanOfTheGoTree times scans that find nothing in turns with git status, and reports medians.
func BenchmarkScanOfTheGoTree(b *testing.B) {
	for _, copies := range []int{1, 2, 4} {
		b.Run(fmt.Sprint("copies=", copies), func(b *testing.B) {
			// Without modules.txt the vendor folders are scanned, as git scans them.
			f := newFixture(b, fmt.Sprintf(`for n in $(seq %d); do cp -RL "%s/src" $n; done; chmod -R u+w .
				find . -name modules.txt -delete; git init -q .; git add -A
				git -c user.name=n -c user.email=n@example.com -c gc.auto=0 -c maintenance.auto=false commit -qm all; sync`, copies, goRoot(b)))
			scan := func() { f.gaps() }
			status := func() {
				git := exec.Command("git", "status", "--porcelain")
				git.Dir, git.Env = f.work, []string{"HOME=" + f.base}
				f.check(git.Run())
			}
			first := timed(scan)
			f.collect()
			f.Close()
			f.Store = f.another()
			heap := heapInUse()
			resumed := timed(scan)
			heap = heapInUse() - heap
			status()
			var scans, statuses []float64
			for b.Loop() {
				scans, statuses = append(scans, timed(scan)), append(statuses, timed(status))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(f.seen.Load()), "entries")
			b.ReportMetric(heap/float64(f.seen.Load()), "heap-B/entry")
			b.ReportMetric(first, "first-ms")
			b.ReportMetric(resumed, "new-process-ms")
			b.ReportMetric(median(scans), "scan-ms")
			b.ReportMetric(median(statuses), "git-ms")
			b.ReportMetric(median(scans)/median(statuses), "scan/git")
		})
	}
}

func goRoot(b *testing.B) string {
	output, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		b.Fatal(err)
	}
	return string(output[:len(output)-1])
}

func timed(work func()) (milliseconds float64) {
	started := time.Now()
	work()
	return time.Since(started).Seconds() * 1000
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

func heapInUse() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
