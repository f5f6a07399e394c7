request='Create the folders src/app and docs.'
prepare() { put README.md '# Demo'; }
solve() { mkdir -p src/app docs; }
check() { [[ -d src/app && -d docs ]]; }
