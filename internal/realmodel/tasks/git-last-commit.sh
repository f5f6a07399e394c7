request='What is the message of the latest git commit?'
prepare() { put a.txt one; commit 'Plant the roses'; put a.txt two; commit 'Water the tulips'; }
solve() { git log -1 --format=%s; }
check() { says 'Water the tulips' && ! says roses; }
