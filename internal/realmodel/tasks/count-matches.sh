request='How many lines of server.log contain ERROR?'
prepare() { for _ in {1..13}; do printf '%s\n' 'INFO started' 'ERROR disk full' 'INFO idle'; done >server.log; }
solve() { grep -c ERROR server.log; }
check() { says '13|thirteen'; }
