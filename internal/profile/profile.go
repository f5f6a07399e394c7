// Package profile keeps local counts of how well each model works, and grades
// a model by them. It must not know what is done about a grade, and it never
// stores a task or a reply.
package profile

import "fmt"

// Counts is what the host observed of one model.
type Counts struct {
	Replies             int `json:"replies"` // invalid ones included
	InvalidReplies      int `json:"invalid_replies"`
	Edits               int `json:"edits"` // failed ones included
	FailedEdits         int `json:"failed_edits"`
	Repeats             int `json:"repeats"`
	Verified            int `json:"verified"` // verifications that passed
	FailedVerifications int `json:"failed_verifications"`
}

// Level says how much help a model needs.
type Level string

// The levels. Default means that there are too few samples to tell.
const (
	Default Level = "defaults"
	Weak    Level = "weak"
	Strong  Level = "strong"
)

const (
	enoughReplies = 30
	// Edits and verifications are rarer than replies, and one bad task must not decide.
	enoughTries = 10
)

// Level is Weak if any one kind of fault is frequent.
func (c Counts) Level() Level {
	switch {
	case c.Replies < enoughReplies:
		return Default
	case reaches(c.InvalidReplies, c.Replies, 10),
		reaches(c.Repeats, c.Replies, 10),
		reaches(c.FailedEdits, c.Edits, 25),
		reaches(c.FailedVerifications, c.Verified+c.FailedVerifications, 50):
		return Weak
	}
	return Strong
}

func reaches(faults, tries, percent int) bool {
	return tries >= enoughTries && faults*100 >= tries*percent
}

// String gives the level and the size of the sample behind it.
func (c Counts) String() string {
	switch level := c.Level(); {
	case level != Default:
		return fmt.Sprintf("%s, from %d replies", level, c.Replies)
	case c.Replies == 1:
		return "defaults (1 reply so far)"
	}
	return fmt.Sprintf("defaults (%d replies so far)", c.Replies)
}

func (c *Counts) fields() [7]*int {
	return [...]*int{&c.Replies, &c.InvalidReplies, &c.Edits, &c.FailedEdits, &c.Repeats, &c.Verified, &c.FailedVerifications}
}

// rememberedReplies bounds the weight of the past, so that a profile can recover.
const rememberedReplies = 2000

func (c Counts) plus(recent Counts) Counts {
	for c.Replies > rememberedReplies {
		for _, count := range c.fields() {
			*count /= 2
		}
	}
	for i, count := range c.fields() {
		*count = max(*count, 0) + max(*recent.fields()[i], 0)
	}
	return c
}
