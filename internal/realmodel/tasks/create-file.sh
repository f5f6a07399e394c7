request='Create a file named hello.txt that contains the line: good morning'
prepare() { :; }
solve() { echo 'good morning' >hello.txt; }
check() { holds hello.txt 'good morning'; }
