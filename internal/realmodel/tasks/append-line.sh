request='Add a line with the word milk to the end of shopping.txt.'
prepare() { put shopping.txt bread eggs; }
solve() { echo milk >>shopping.txt; }
check() { holds shopping.txt bread eggs milk; }
