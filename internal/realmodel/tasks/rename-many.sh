request='Change the extension of every .txt file in this folder to .md.'
prepare() { put intro.txt one; put 'user guide.txt' two; put logo.svg three; }
solve() { for file in *.txt; do mv "$file" "${file%.txt}.md"; done; }
check() { holds intro.md one && holds 'user guide.md' two && holds logo.svg three && ! compgen -G '*.txt'; }
