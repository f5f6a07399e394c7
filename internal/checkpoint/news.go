package checkpoint

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
)

const unfinishedNews = "That did not finish, so the files may be in either state; read them again before relying on them."

// News takes, once, the sentences that tell a session's model which of its steps
// were undone or redone, by this process or another.
func (s *Store) News(session string) (sentences []string) {
	s.locate()
	dir := s.newsFolder(session)
	items, _ := os.ReadDir(dir) // mostly there is no such folder
	for _, item := range items {
		name := filepath.Join(dir, item.Name())
		if filepath.Ext(name) != ".json" {
			continue
		}
		// Whoever removes an item has taken it.
		if sentence, err := readJSON[string](name); os.Remove(name) == nil && err == nil {
			sentences = append(sentences, sentence)
		}
	}
	return sentences
}

func (s *Store) newsFolder(session string) string { return s.file("news/" + shortHash(session)) }

// notice is one item of news, which a later post replaces if it has not been taken.
type notice struct{ file, opening string }

// newNotice is about steps of one task, and so for one session.
func (s *Store) newNotice(steps []record, redo bool) notice {
	verb := "undid"
	if redo {
		verb = "redid"
	}
	what := fmt.Sprintf("your step %.200q", steps[0].Command)
	if len(steps) > 1 {
		what = fmt.Sprintf("%d of your steps, from %.200q to %.200q", len(steps), steps[0].Command, steps[len(steps)-1].Command)
	}
	name := fmt.Sprintf("%s/%020d.json", s.newsFolder(steps[0].Session), time.Now().UnixNano())
	return notice{name, fmt.Sprintf("The user %s %s.", verb, what)}
}

// post drops its errors: that the model cannot be told is no reason to refuse an undo.
func (n notice) post(outcome string) {
	_ = os.MkdirAll(filepath.Dir(n.file), 0o700)
	_ = writeJSON(n.file, n.opening+" "+outcome)
}

func outcomeNews(found *survey) string {
	outcome := "No file had to change."
	if len(found.todo) > 0 {
		outcome = "That changed " + someOf(pathsOf(found.todo)) + "; what you saw of them is out of date."
	}
	if len(found.lost) > 0 {
		outcome += " It could not restore " + someOf(pathsOf(found.lost)) + "."
	}
	return outcome
}
