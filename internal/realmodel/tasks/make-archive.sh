request='Pack the folder site into an archive named site.tar.gz.'
prepare() { put site/index.html '<h1>Hi</h1>'; put site/style.css 'h1 {}'; }
solve() { tar -czf site.tar.gz site; }
check() { [[ $(tar -xzOf site.tar.gz | sort) == $'<h1>Hi</h1>\nh1 {}' ]]; }
