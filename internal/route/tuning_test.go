package route

import (
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"
)

type tuningTask struct {
	Task     string
	Lane     Lane
	Question bool
}

// tuningTasks are model-labelled. The tables were fitted to them, so they show
// regressions and do not measure accuracy.
func tuningTasks(t testing.TB) []tuningTask {
	text, err := os.ReadFile("testdata/tuning.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var tasks []tuningTask
	for line := range strings.Lines(string(text)) {
		var task tuningTask
		if err := json.Unmarshal([]byte(line), &task); err != nil {
			t.Fatal(err)
		}
		tasks = append(tasks, task)
	}
	return tasks
}

func TestTuningSet(t *testing.T) {
	for _, want := range tuningTasks(t) {
		if got := Infer(want.Task); got.Lane != want.Lane || got.Question != want.Question {
			t.Errorf("%+v: got %+v", want, got)
		}
	}
}

func TestAnyInstructionEndsAQuestion(t *testing.T) {
	for _, task := range tuningTasks(t) {
		for _, joint := range []string{". ", "\n", " and ", ", then ", "; "} {
			for _, order := range []string{"delete it", "frobnicate the rest"} {
				if !task.Question || strings.Contains(task.Task, "\n") && joint != "\n" {
					continue
				}
				for _, text := range []string{task.Task + joint + order, order + joint + task.Task} {
					if Infer(text).Question {
						t.Errorf("%q counts as a question", text)
					}
				}
			}
		}
	}
}

func TestPastedTextDoesNotDecide(t *testing.T) {
	const loud = "audit every service in parallel, then rewrite it"
	for _, task := range tuningTasks(t) {
		if strings.Contains(task.Task, "```") {
			continue
		}
		for _, pasted := range []string{"\n```\n" + loud + "\n```", strings.Repeat("\n2024-01-02 10:00:00 "+loud, 50)} {
			if got, want := Infer(task.Task+pasted), Infer(task.Task); !reflect.DeepEqual(got, want) {
				t.Errorf("%q: got %+v, want %+v", task.Task, got, want)
			}
		}
	}
}

func TestOtherLanguagesAreNamedAsTheReason(t *testing.T) {
	for _, task := range []string{"¿Qué hace esta función?", "重构整个代码库", "was macht die Funktion und wie", "почему падает build?"} {
		if got := Infer(task); !strings.Contains(got.Reasons[0], "English") {
			t.Errorf("%q: got %+v", task, got)
		}
	}
}

func TestEveryTableHasWords(t *testing.T) {
	for field, value := range reflect.ValueOf(*vocabulary()).Fields() {
		if value.Kind() == reflect.Map && value.Len() == 0 {
			t.Errorf("words.txt has nothing for %s", field.Name)
		}
	}
}

func FuzzInfer(f *testing.F) {
	for _, seed := range []string{"", "can you", "what is 'x", "```\n~~~", "where", "show\xff (a) “b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, task string) {
		if got := Infer(task); got.Lane == "" || len(got.Reasons) == 0 {
			t.Errorf("got %+v", got)
		}
		if Infer("Delete the cache.\n" + task).Question {
			t.Error("an instruction counts as a question")
		}
	})
}

func BenchmarkInfer(b *testing.B) {
	const task = "where is the config loaded, and which “file wins? "
	for name, text := range map[string]string{"short": task, "50kB": strings.Repeat(task, 1000), "500kB": strings.Repeat(task, 10_000)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Infer(text)
			}
		})
	}
}
