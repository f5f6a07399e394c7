request='Which version does package.json give for this project?'
prepare() { put package.json '{' '  "name": "widget",' '  "version": "4.17.2"' '}'; }
solve() { grep version package.json; }
check() { says 'v?4\.17\.2'; }
