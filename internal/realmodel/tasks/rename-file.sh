request='Rename draft.txt to final.txt.'
prepare() { put draft.txt 'Dear Ada,'; }
solve() { mv draft.txt final.txt; }
check() { holds final.txt 'Dear Ada,' && [[ ! -e draft.txt ]]; }
