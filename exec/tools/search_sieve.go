package tools

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

const (
	// mostSieveStates bounds a sieve's memory. Past it, lines are let through.
	mostSieveStates = 2000
	mostSieveRunes  = 100_000
)

// searchSieve finds the lines that may match at one table look-up a byte. It is a
// deterministic automaton, built only as far as the text leads it. It takes
// assertions such as ^ and \b to hold, so it passes too much but never too little.
type searchSieve struct {
	program *syntax.Prog
	// start is nil if every line may match.
	start  *sieveState
	states map[string]*sieveState
	wide   map[sieveStep]*sieveState
}

type sieveState struct {
	// next is nil for a step not yet taken, one beyond ASCII, or one that ends a match.
	next [256]*sieveState
	// waiting are the instructions that wait for a character.
	waiting []uint32
}

type sieveStep struct {
	from *sieveState
	char rune
}

func newSearchSieve(program *syntax.Prog) *searchSieve {
	s := &searchSieve{program: program, states: map[string]*sieveState{}, wide: map[sieveStep]*sieveState{}}
	s.start = s.state(nil)
	return s
}

// index returns an offset in the first line that may match, or len(text).
func (s *searchSieve) index(text []byte) int {
	state := s.start
	if state == nil {
		return 0
	}
	for at := 0; at < len(text); at++ {
		if next := state.next[text[at]]; next != nil {
			state = next
			continue
		}
		char, size := utf8.DecodeRune(text[at:])
		if state = s.step(state, char); state == nil {
			return at
		}
		at += size - 1
	}
	return len(text)
}

// step returns the state after char, or nil if a match may end there.
func (s *searchSieve) step(from *sieveState, char rune) *sieveState {
	if to, known := s.wide[sieveStep{from, char}]; known {
		return to
	}
	var moved []uint32
	for _, pc := range from.waiting {
		if inst := &s.program.Inst[pc]; char != '\n' && inst.MatchRune(char) {
			moved = append(moved, inst.Out)
		}
	}
	to := s.state(moved)
	if to != nil && char < utf8.RuneSelf {
		from.next[char] = to
	} else if len(s.wide) < mostSieveRunes {
		s.wide[sieveStep{from, char}] = to
	}
	return to
}

// state returns the state that the given instructions and a fresh start lead to
// without reading a character, or nil if they lead to a match.
func (s *searchSieve) state(todo []uint32) *sieveState {
	var waiting []uint32
	seen := make([]bool, len(s.program.Inst))
	for todo = append(todo, uint32(s.program.Start)); len(todo) > 0; todo = todo[1:] {
		pc := todo[0]
		if seen[pc] {
			continue
		}
		seen[pc] = true
		switch inst := &s.program.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return nil
		case syntax.InstAlt, syntax.InstAltMatch:
			todo = append(todo, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstEmptyWidth, syntax.InstNop:
			todo = append(todo, inst.Out)
		case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
			waiting = append(waiting, pc)
		}
	}
	slices.Sort(waiting)
	var key []byte
	for _, pc := range waiting {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	if s.states[string(key)] == nil && len(s.states) < mostSieveStates {
		s.states[string(key)] = &sieveState{waiting: waiting}
	}
	return s.states[string(key)]
}
