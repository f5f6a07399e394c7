package loop

import "sayso/protocol"

// state is a fold over the durable events: nothing else may change it.
type state struct {
	history []protocol.Message
	plan    protocol.Plan
}

func (s *state) apply(event Event) {
	switch event := event.(type) {
	case TaskStarted:
		s.tell(event.Text)
	case Replied:
		s.hear(event.Envelope.String())
	case Rejected:
		s.hear(event.Text)
	case PlanChanged:
		s.plan = event.Plan
	case Observed:
		s.tell(event.String())
	case Reminded:
		s.tell(event.Text)
	}
}

// tell adds a user message. Many chat templates insist that the sides take
// turns, so an unanswered message first gets an empty answer.
func (s *state) tell(text string) {
	if n := len(s.history); n > 0 && s.history[n-1].Role == protocol.User {
		s.hear("")
	}
	s.history = append(s.history, protocol.Message{Role: protocol.User, Content: text})
}

// hear adds a message of the model. Providers refuse an empty one.
func (s *state) hear(text string) {
	if text == "" {
		text = protocol.Envelope{Message: "(no reply)"}.String()
	}
	s.history = append(s.history, protocol.Message{Role: protocol.Assistant, Content: text})
}
