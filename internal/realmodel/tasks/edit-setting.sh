request='In app.conf, change the port from 8000 to 9090.'
prepare() { put app.conf host=localhost port=8000 debug=false; }
solve() { sed -i s/port=8000/port=9090/ app.conf; }
check() { holds app.conf host=localhost port=9090 debug=false; }
