// Package route infers from a task's wording, with no model, how much process
// it needs and whether it only asks a question. It must not know what a lane
// grants or costs, nor anything of flags and permissions.
package route

import (
	"fmt"
	"slices"
	"unicode"
)

// Lane is the amount of process that a task gets.
type Lane string

// The lanes, from the cheapest.
const (
	Direct       Lane = "direct"
	Guided       Lane = "guided"
	Orchestrated Lane = "orchestrated"
)

// Route is what the wording of a task suggests.
type Route struct {
	Lane     Lane
	Question bool     // the task clearly wants information and nothing else
	Reasons  []string // short clauses for the user
}

// Infer routes a task. When unsure it answers Direct, and not a question.
func Infer(task string) Route {
	text, whole := prose(task)
	clauses := split(text)
	var all words
	for _, c := range clauses {
		all = append(all, c.words...)
	}
	if isForeign(all) {
		return Route{Lane: Direct, Reasons: []string{"the task does not seem to be in English, so nothing is inferred"}}
	}
	question := whole && onlyAsks(clauses)
	lane, reason := chooseLane(clauses, all, question)
	route := Route{Lane: lane, Question: question, Reasons: []string{reason}}
	if question {
		route.Reasons = append(route.Reasons, "it only asks for information")
	}
	return route
}

func isForeign(all words) bool {
	v := vocabulary()
	foreign := v.foreign.count(all)
	for _, word := range all {
		if slices.ContainsFunc([]rune(word), func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) }) {
			foreign++
		}
	}
	return foreign > v.english.count(all)+v.asking.count(all)+v.action.count(all)
}

const (
	severalSteps = 3
	longTask     = 60 // words of prose
	terseTask    = 5  // words: too few to describe a feature
)

func chooseLane(clauses []clause, all words, question bool) (Lane, string) {
	v := vocabulary()
	steps, large := 0, ""
	for _, c := range clauses {
		rest := v.polite.trim(v.filler.trim(c.words))
		if v.action.at(rest) > 0 || v.large.at(rest) > 0 {
			steps++
		}
		if n := v.large.at(rest); n > 0 && large == "" {
			large = rest[:n].String()
		}
	}
	small, broad := v.small.find(all) != "", breadth(all)
	deep := large != "" || v.survey.find(all) != ""
	switch {
	case v.delegation.find(all) != "" && (deep || steps > 0) && !small && v.building.at(all) == 0,
		v.parallel.find(all) != "" && v.survey.find(all) != "" && v.building.at(all) == 0:
		return Orchestrated, "it asks for work in parallel"
	case broad != "" && !small && (deep || steps >= severalSteps):
		return Orchestrated, fmt.Sprintf("it is broad work with independent parts (%q)", broad)
	case question:
		return Direct, "an answer needs no plan"
	case steps >= severalSteps:
		return Guided, fmt.Sprintf("it has %d steps", steps)
	case small:
		return Direct, "it looks like a small change"
	case large != "":
		return Guided, fmt.Sprintf("it is work of some size (%q)", large)
	case broad != "" && steps > 0:
		return Guided, fmt.Sprintf("it touches many places (%q)", broad)
	case v.sizeable.find(all) != "" && len(all) >= terseTask && v.chore.at(v.polite.trim(v.filler.trim(all))) == 0:
		return Guided, fmt.Sprintf("it is work of some size (%q)", v.sizeable.find(all))
	case len(all) >= longTask:
		return Guided, "its description is long"
	}
	return Direct, "nothing suggests a large task"
}

// breadth returns the words that spread a task over many parts, if there are any.
func breadth(all words) string {
	const reach = 4 // as in "all of our twelve services"
	v := vocabulary()
	for i := range all {
		if v.every.at(all[i:]) == 0 {
			continue
		}
		for j := i + 1; j < min(i+1+reach, len(all)) && v.place.at(all[j:]) == 0; j++ {
			if v.parts.at(all[j:]) > 0 {
				return all[i : j+1].String()
			}
		}
	}
	return v.everywhere.find(all)
}
