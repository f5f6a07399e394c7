package route

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"
)

//go:embed words.txt
var wordTables string

// phrases is a table of words.txt, by first word.
type phrases map[string][]words

// tables are explained in words.txt.
type tables struct {
	english, foreign, joint, filler, polite, aside, appeal   phrases
	asking, telling, showing, circumstance, falseStart, toMe phrases
	wish, behaviour, outcome, negation, restraint, pairing   phrases
	auxiliary, governing, subject, object, article, action   phrases
	place, towards, document, documentType                   phrases
	small, chore, large, sizeable, building, survey          phrases
	every, parts, everywhere, delegation, parallel           phrases
	displaying, inspectable                                  phrases
	logLine                                                  *regexp.Regexp
}

var vocabulary = sync.OnceValue(func() *tables {
	return &tables{
		english: table("english"), foreign: table("foreign"), joint: table("joint"), filler: table("filler"),
		polite: table("polite"), aside: table("aside"), appeal: table("appeal"), asking: table("asking"),
		telling: table("telling"), showing: table("showing"), circumstance: table("circumstance"),
		falseStart: table("false start"), toMe: table("to me"), wish: table("wish"), behaviour: table("behaviour"),
		outcome: table("outcome"), negation: table("negation"), restraint: table("restraint"), pairing: table("pairing"),
		auxiliary: table("auxiliary"), governing: table("governing"), subject: table("subject"), object: table("object"),
		article: table("article"), action: table("action"), place: table("place"), towards: table("towards"),
		document: table("document"), documentType: table("document type"), small: table("small"), chore: table("chore"),
		large: table("large"), sizeable: table("sizeable"), building: table("building"), survey: table("survey"),
		every: table("every"), parts: table("parts"), everywhere: table("everywhere"),
		displaying: table("displaying"), inspectable: table("inspectable"),
		delegation: table("delegation"), parallel: table("parallel"),
		logLine: regexp.MustCompile(`^(?:[>$] |\[?\d{4}[-/]\d\d|\[?\d\d:\d\d|\[(?:error|warn|info|debug)|--- |=== |npm (?:err|warn)|` +
			`traceback \(|file "|at \S+(?: \(|\(|:\d)|goroutine \d|caused by:|\S+:\d+:|\S*(?:error|exception|panic|fatal|warning)(?:\[\w+\])?: )`),
	}
})

func table(name string) phrases {
	_, text, _ := strings.Cut(wordTables, "\n["+name+"]")
	_, text, _ = strings.Cut(text, "\n")
	text, _, _ = strings.Cut(text, "\n\n")
	p := phrases{}
	for entry := range strings.FieldsSeq(text) {
		phrase := strings.Split(entry, "+")
		p[phrase[0]] = append(p[phrase[0]], phrase)
	}
	return p
}

// at returns the length of the longest phrase that starts w, or 0.
func (p phrases) at(w words) int {
	if len(w) == 0 {
		return 0
	}
	longest := 0
	for _, phrase := range p[w[0]] {
		if len(phrase) <= len(w) && slices.Equal(phrase, w[:len(phrase)]) {
			longest = max(longest, len(phrase))
		}
	}
	return longest
}

// find returns the first phrase anywhere in w, or "".
func (p phrases) find(w words) string {
	for i := range w {
		if n := p.at(w[i:]); n > 0 {
			return w[i : i+n].String()
		}
	}
	return ""
}

func (p phrases) count(w words) int {
	found := 0
	for i := range w {
		found += min(p.at(w[i:]), 1)
	}
	return found
}

// trim drops phrases from the start of w.
func (p phrases) trim(w words) words {
	for n := p.at(w); n > 0; n = p.at(w) {
		w = w[n:]
	}
	return w
}
