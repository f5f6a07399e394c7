// Package bench measures the released binary against a loopback model.
package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"sayso/internal/mockmodel"
	"sayso/protocol/protocoltest"
)

func build(b *testing.B) string {
	binary := filepath.Join(b.TempDir(), "sayso")
	command := exec.Command("go", "build", "-o", binary, "sayso")
	command.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := command.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	return binary
}

// task runs one task and returns how long it took and sayso's peak memory. That
// is read at the last request, because a child's rusage starts at its parent's.
func task(b *testing.B, binary, mode string, window int, commands ...string) (took time.Duration, peakMiB float64) {
	command := exec.Command(binary, "run", "--mode", mode, "--max-steps", strconv.Itoa(len(commands)+1), "task")
	started := make(chan int, 1)
	server := mockmodel.Start(func(x *mockmodel.Exchange) {
		if x.Format == "" {
			mockmodel.Say("Notes on the work so far.")(x)
			return
		} else if len(commands) > 0 {
			next := commands[0]
			commands = commands[1:]
			mockmodel.Say(protocoltest.Run(next))(x)
			return
		}
		status, _ := os.ReadFile("/proc/" + strconv.Itoa(<-started) + "/status")
		if peak := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status); peak != nil {
			kiB, _ := strconv.ParseFloat(string(peak[1]), 64)
			peakMiB = kiB / 1024
		}
		mockmodel.Say(protocoltest.Say("done"))(x)
	})
	command.Dir = b.TempDir()
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.TempDir(), "OPENAI_API_KEY=dummy-key-1", "OPENAI_CONTEXT_WINDOW=" + strconv.Itoa(window), "OPENAI_BASE_URL=" + server.URL}
	began := time.Now()
	if err := command.Start(); err != nil {
		b.Fatal(err)
	}
	started <- command.Process.Pid
	err := command.Wait()
	took = time.Since(began)
	if server.Close(); err != nil {
		b.Fatal(err)
	}
	return took, peakMiB
}

// BenchmarkDrain times a whole run of sayso, start-up included, in turns with a plain pipe.
func BenchmarkDrain(b *testing.B) {
	const flood = "yes | head -c 200000000"
	binary := build(b)
	var plain, ours time.Duration
	var peak float64
	for b.Loop() {
		began := time.Now()
		if err := exec.Command("bash", "-c", flood+" | cat >/dev/null").Run(); err != nil {
			b.Fatal(err)
		}
		plain += time.Since(began)
		took, memory := task(b, binary, "auto", 256_000, flood)
		ours, peak = ours+took, max(peak, memory)
	}
	b.ReportMetric(float64(ours.Nanoseconds())/float64(b.N), "ns/op")
	b.ReportMetric(float64(ours)/float64(plain), "x-plain-pipe")
	b.ReportMetric(peak, "peak-MiB")
}

// BenchmarkSteps runs long tasks against an 8k window, where memory should stay flat.
func BenchmarkSteps(b *testing.B) {
	binary := build(b)
	for _, c := range []struct {
		mode  string
		steps int
	}{{"auto", 200}, {"sandbox", 200}, {"auto", 2000}} {
		steps := c.steps
		b.Run(c.mode+"/"+strconv.Itoa(steps), func(b *testing.B) {
			var commands []string
			for i := range steps {
				commands = append(commands, "echo "+strconv.Itoa(i)+" >/dev/./null") // taken for a write, so it is checkpointed
			}
			for b.Loop() {
				took, peak := task(b, binary, c.mode, 8000, commands...)
				b.ReportMetric(took.Seconds()*1000/float64(steps), "ms/step")
				b.ReportMetric(peak, "peak-MiB")
			}
		})
	}
}
