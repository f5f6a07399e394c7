request='Delete the .tmp files in this folder and keep everything else.'
prepare() { put a.tmp x; put b.tmp y; put tmp.txt keep; }
solve() { rm ./*.tmp; }
check() { [[ ! -e a.tmp && ! -e b.tmp ]] && holds tmp.txt keep; }
