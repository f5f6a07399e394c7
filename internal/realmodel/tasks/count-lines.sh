request='How many lines does data.txt have?'
prepare() { seq -f 'row %g' 101 137 >data.txt; }
solve() { wc -l <data.txt; }
check() { says 37; }
