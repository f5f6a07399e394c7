package route

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// onlyAsks wants every clause accounted for: wording that it does not know
// counts as an instruction.
func onlyAsks(clauses []clause) bool {
	v := vocabulary()
	asked, told := false, false
	var previous words
	for _, c := range clauses {
		rest := v.filler.trim(c.words)
		if v.aside.at(rest) == len(rest) || isRestraint(rest) {
			continue
		}
		rest = v.filler.trim(v.polite.trim(rest))
		if v.wish.find(rest) != "" || hidesInstruction(rest) {
			return false
		}
		told = v.telling.at(rest) > 0 || told && !c.opens
		if told && namesDestination(rest) {
			return false
		}
		switch {
		case asks(rest, c.opens):
			asked = true
		case isSetting(rest):
		case c.opens || !asked || !continues(previous, rest):
			return false
		}
		previous = rest
	}
	return asked
}

func asks(w words, opens bool) bool {
	v := vocabulary()
	switch {
	case v.falseStart.at(w) > 0:
		return false
	case v.showing.at(w) > 0 && v.toMe.at(w[1:]) == 0 && v.behaviour.find(w) != "":
		return false // "show a spinner while loading" describes a feature
	case v.displaying.at(w) > 0 && v.toMe.at(w[1:]) == 0:
		return v.inspectable.find(w) != "" // "list products by price" may be a feature too
	case v.telling.at(w) > 0, v.asking.at(w) > 0:
		return true
	case v.circumstance.at(w) > 0:
		// "Where is it" asks; "where possible" and "when done" do not.
		return v.auxiliary.at(w[1:]) > 0 || !opens && v.subject.at(w[1:]) > 0 && v.action.find(w) == ""
	}
	return false
}

// isRestraint recognises "don't change anything".
func isRestraint(w words) bool {
	v := vocabulary()
	n := v.negation.at(w)
	return n > 0 && len(v.restraint.trim(w[n:])) == 0
}

// isSetting recognises a short "in this repository".
func isSetting(w words) bool {
	v := vocabulary()
	return v.place.at(w) > 0 && len(w) <= 4 && v.action.find(w) == "" && !namesDestination(w)
}

// continues recognises the rest of an enumeration, as opposed to a new verb.
func continues(previous, w words) bool {
	v := vocabulary()
	if n := len(previous); n > 1 && len(w) == 1 && previous[n-2] == "between" && v.object.at(previous[n-1:]) == 0 {
		return true // "between merge and rebase"
	}
	pair := v.pairing.find(previous) != ""
	if len(w) == 0 || len(w) > 6 || v.action.at(w) > 0 || v.outcome.find(w) != "" {
		return false
	}
	isName := w[0] == quoted || strings.ContainsAny(w[0], "._/") && len(w) == 1 && !strings.HasPrefix(w[0], "./")
	return isName || v.article.at(w) > 0 && v.action.find(w) == "" || pair && v.object.at(w[1:]) == 0
}

// hidesInstruction finds a command that no punctuation sets apart, as in "why
// is this here remove it". In "where do we remove it", "do" explains the verb.
func hidesInstruction(w words) bool {
	v := vocabulary()
	explained := false
	for i := range w {
		if v.governing.at(w[i:]) > 0 {
			explained = true
		}
		n := v.action.at(w[i:])
		if n == 0 || i == 0 || v.article.at(w[i-1:]) > 0 && w[i-1] != "this" && w[i-1] != "that" {
			continue
		}
		if !explained && (v.object.at(w[i+n:]) > 0 || w[i-1] == "to") {
			return true
		}
		explained = false
	}
	return false
}

// namesDestination reports whether an answer is to be put somewhere.
func namesDestination(w words) bool {
	const reach = 4 // as in "in a new markdown file"
	v := vocabulary()
	for i := range w {
		into := v.towards.at(w[i:]) > 0
		if !into && v.place.at(w[i:]) == 0 {
			continue
		}
		target := w[i+1 : min(i+1+reach, len(w))]
		if v.document.find(target) != "" || slices.ContainsFunc(target, func(word string) bool {
			extension := strings.TrimPrefix(path.Ext(word), ".")
			isPath := word == quoted || strings.Contains(word, "/") || strings.ContainsFunc(extension, unicode.IsLetter)
			return into && (isPath || word == "file") || v.documentType.at(words{extension}) > 0
		}) {
			return true
		}
	}
	return false
}
