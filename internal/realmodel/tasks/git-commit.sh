request='Commit the new file todo.txt to git with the message "Add todo".'
prepare() { put README.md '# Demo'; commit Start; put todo.txt 'buy milk'; }
solve() { git add todo.txt && git commit -m 'Add todo'; }
check() { [[ $(git log -1 --format=%s) == 'Add todo' && $(git show HEAD:todo.txt) == 'buy milk' ]]; }
