package cli

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

const left, up, backspace = "\x1b[D", "\x1b[A", "\x7f"

func pasted(text string) string {
	return "\x1b[200~" + strings.ReplaceAll(text, "\n", "\r") + "\x1b[201~"
}

// lastTask returns the last message that the model was sent.
func (w *world) lastTask() string {
	requests := w.model.Requests()
	messages := requests[len(requests)-1].Messages
	return messages[len(messages)-1].Content
}

func TestWhatIsTypedIsWhatIsSent(t *testing.T) {
	w := newWorld(t, says("heard"))
	w.write("sub/notes.txt", "")
	large := strings.Repeat("a pasted line\n", 800)
	term := w.terminal("--lane", "direct")
	for i, c := range [][2]string{
		{pasted("one\ntwo\nthree"), "one\ntwo\nthree"},
		{"see " + pasted(large) + "ok", "see " + large + "ok"},
		{"日本ab" + left + backspace, "日本b"},
		{"ab" + left + "日本", "a日本b"},
		{"first\\" + enter + "second\x1b\rthird", "first\nsecond\nthird"},
		{"read @su\tno\t", "read @sub/notes.txt"},
		{up + "!", "read @sub/notes.txt!"},
		{"/etc/hosts is odd", "/etc/hosts is odd"},
		{"/paste" + enter, "x\n\ny"},
	} {
		if term.await(ready).press(c[0]); strings.HasPrefix(c[0], "/paste") {
			term.await("only a dot").press("x\r\ry\r.")
		}
		if term.press(enter).await("heard"); w.lastTask() != c[1] || len(w.model.Requests()) != i+1 {
			t.Errorf("%.40q sent %.60q", c[0], w.lastTask())
		}
	}
	term.leave()
	w.terminal().await(ready).press(up + up + enter).await("heard").leave()
	w.contains(w.lastTask(), "/etc/hosts is odd")
}

func TestTypingWhileItWorksQueuesAMessage(t *testing.T) {
	w := newWorld(t, runs("until [ -e go ]; do sleep 0.02; done"), says("first done"), says("second done"))
	term := w.terminal("--auto-approve", "one").await("running").press("two" + enter).await("1 queued")
	w.write("go", "")
	term.await("first done", "second done").leave()
	w.contains(w.lastTask(), "two")
}

func TestSlashCommands(t *testing.T) {
	w := newWorld(t, says("heard"), runs("touch granted"), says("heard"), runs("touch granted"), says("heard"))
	w.write("sub/shortcuts/shortcuts.json", `[{"id": "greet", "command": "echo hello$((1+1))"}]`)
	w.env = append(w.env, "SAYSO_PRICES=1000,0,0")
	term := w.terminal().answer(ready, "/hel\t").await("/compact")
	term.answer(ready, "!echo own$((1+1)) # "+dummyKey).await("own2").answer(ready, "/model other").answer(ready, "/effort high").answer(ready, "what now").await("heard", "$0.06")
	w.contains(w.told(), `"stdout":"own2\n"`, "The user ran")
	w.lacks(w.told(), dummyKey)
	w.contains(string(w.model.Requests()[0].Body), `"other"`, `"high"`)

	term.answer(ready, "grant").answer(approval, "session").await("heard")
	term.answer(ready, "/cd sub").answer(ready, "again").answer(approval, "").await("heard")
	if !w.exists("sub/granted") {
		t.Error("/cd did not move the session")
	}
	term.answer(ready, "/mode auto").answer(ready, "/greet").await("hello2").answer(ready, "/tools off").answer(ready, "/status").await("auto", "500 tokens in")
	term.answer(ready, "/nope").await("no command").answer(ready, "/new").answer(ready, "fresh").await("heard")
	w.lacks(w.told(), "what now")
	term.answer(ready, "/search own2").await("own2").answer(ready, "/resume").answer("Which session?", "").await("Resumed").answer(ready, "back").await("heard")
	w.contains(w.told(), "what now", "back")
	term.answer(ready, "/compact").await("Compacted").answer(ready, "/exit").await("sayso --resume").exits(0)
}

func TestAtATimeoutTheUserChooses(t *testing.T) {
	const question = "or kill? "
	w := newWorld(t, runs("sleep 300"), runs("echo $$ >pid; until [ -e go ]; do sleep 0.02; done; echo later; echo >wrote; sleep 300"), says("fine"))
	term := w.terminal("--auto-approve", "--command-timeout", "1", "task").answer(question, "").answer(question, "kill").answer(question, "b").await("fine")
	w.contains(w.told(), "timed out after 2 s", "moved it to the background", "as job 1")
	term.answer(ready, "/jobs").await("job 1 (running)").answer(ready, "exit").answer("Keep them running", "y").exits(0)

	pid, err := strconv.Atoi(strings.TrimSpace(w.read("pid")))
	w.must(err)
	defer func() { _ = syscall.Kill(-pid, syscall.SIGKILL) }()
	w.write("go", "")
	log := strings.TrimSuffix(w.journals()[0], ".jsonl") + "/job-1.log"
	var text []byte
	if !eventually(func() bool { text, _ = os.ReadFile(log); return w.exists("wrote") && string(text) == "later\n" }) {
		t.Errorf("the kept job did not go on; it logged %q after:\n%s", text, term.screen())
	}
}

func TestTheBellRingsForAnApprovalAfterALongStep(t *testing.T) {
	w := newWorld(t, runs("sleep 5"), runs("true"))
	term := w.terminal("run", "task").await(approval)
	w.lacks(term.output(), "\a")
	term.press(enter).await("\a").answer(approval, "exit").exits(0)
}
