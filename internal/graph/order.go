// Package graph orders and runs jobs that depend on one another. It knows
// nothing of what the jobs do.
package graph

import (
	"fmt"
	"slices"
	"strings"
)

// Node is a job, and the ids of those that must succeed before it.
type Node struct {
	ID    string
	After []string
}

// Order returns the nodes' indexes, each after its dependencies. Of the nodes
// that could come next, it takes the first one listed.
func Order(nodes []Node) ([]int, error) {
	q, err := newQueue(nodes)
	if err != nil {
		return nil, err
	}
	order := make([]int, 0, len(nodes))
	for len(q.ready) > 0 {
		i := q.take()
		order = append(order, i)
		q.finish(i)
	}
	if len(order) < len(nodes) {
		return nil, fmt.Errorf("the dependencies form a cycle: %s; remove one of them", q.cycle(nodes))
	}
	return order, nil
}

// A queue hands out the nodes whose dependencies have finished.
type queue struct {
	needs, dependants [][]int
	unfinished        []int // how many dependencies each node waits for
	ready             []int // sorted
}

func newQueue(nodes []Node) (*queue, error) {
	index := make(map[string]int, len(nodes))
	for i, node := range nodes {
		if strings.TrimSpace(node.ID) == "" {
			return nil, fmt.Errorf("task %d has an empty id; give it one", i+1)
		}
		if first, taken := index[node.ID]; taken {
			return nil, fmt.Errorf("tasks %d and %d have the duplicate id %.80q; rename one", first+1, i+1, node.ID)
		}
		index[node.ID] = i
	}
	q := &queue{needs: make([][]int, len(nodes)), dependants: make([][]int, len(nodes)), unfinished: make([]int, len(nodes))}
	for i, node := range nodes {
		for _, id := range node.After {
			need, known := index[id]
			if !known {
				return nil, fmt.Errorf("task %.80q has the unknown dependency %.80q; use the id of another task", node.ID, id)
			}
			q.needs[i] = append(q.needs[i], need)
			q.dependants[need] = append(q.dependants[need], i)
		}
		if q.unfinished[i] = len(node.After); len(node.After) == 0 {
			q.ready = append(q.ready, i)
		}
	}
	return q, nil
}

func (q *queue) take() int {
	i := q.ready[0]
	q.ready = q.ready[1:]
	return i
}

func (q *queue) finish(i int) {
	for _, dependant := range q.dependants[i] {
		if q.unfinished[dependant]--; q.unfinished[dependant] == 0 {
			at, _ := slices.BinarySearch(q.ready, dependant)
			q.ready = slices.Insert(q.ready, at, dependant)
		}
	}
}

// cycle names a cycle in a queue that is stuck. Every node that waits does so
// for another that waits, so following them comes round.
func (q *queue) cycle(nodes []Node) string {
	waits := func(i int) bool { return q.unfinished[i] > 0 }
	var path []string
	seenAt := map[int]int{}
	for i := slices.IndexFunc(q.unfinished, func(n int) bool { return n > 0 }); ; i = q.needs[i][slices.IndexFunc(q.needs[i], waits)] {
		path = append(path, fmt.Sprintf("%.80q", nodes[i].ID))
		if start, seen := seenAt[i]; seen {
			return strings.Join(path[start:], " after ")
		}
		seenAt[i] = len(path) - 1
	}
}
