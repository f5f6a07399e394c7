request='Make a copy of config.ini named config.ini.bak.'
prepare() { put config.ini '[server]' 'port=80'; }
solve() { cp config.ini config.ini.bak; }
check() { holds config.ini '[server]' 'port=80' && cmp config.ini config.ini.bak; }
