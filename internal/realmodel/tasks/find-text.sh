request='Which file under the folder notes contains the word pelican?'
prepare() { put notes/monday.txt 'a heron'; put notes/old/harbour.txt 'a pelican'; put notes/garden.txt 'a wren'; }
solve() { grep -rl pelican notes; }
check() { says 'harbour\.txt' && ! says 'monday|garden'; }
