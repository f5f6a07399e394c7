request='Create a git branch named feature and switch to it.'
prepare() { put README.md '# Demo'; commit Start; }
solve() { git switch --quiet --create feature; }
check() { [[ $(git branch --show-current) == feature ]]; }
