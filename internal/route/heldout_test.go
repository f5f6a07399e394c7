package route

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"
)

// The tasks are model-labelled and were written without sight of the router.
// Only counts are logged, so that a failure cannot be used for tuning.
func TestHeldOutTasks(t *testing.T) {
	content, err := os.ReadFile("testdata/heldout.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var tasks, rightLanes, questions, questionsFound, writesAsQuestions int
	for line := range bytes.Lines(content) {
		var label struct {
			Task     string
			Lane     Lane
			Question bool
		}
		tasks++
		if err := json.Unmarshal(line, &label); err != nil {
			t.Fatalf("line %d: %v", tasks, err)
		}
		got := Infer(label.Task)
		if got.Lane == label.Lane {
			rightLanes++
		}
		if label.Question {
			questions++
		}
		if got.Question && label.Question {
			questionsFound++
		} else if got.Question {
			writesAsQuestions++
		}
	}
	writes := tasks - questions
	t.Logf("right lane: %d of %d", rightLanes, tasks)
	t.Logf("questions recognised: %d of %d", questionsFound, questions)
	t.Logf("write tasks marked as questions: %d of %d", writesAsQuestions, writes)
	if writesAsQuestions*100 >= writes {
		t.Error("1% or more of the write tasks were marked as questions")
	}
}
