request='Running ./build.sh gives "Permission denied". Fix that.'
prepare() { put build.sh '#!/bin/sh' 'echo built'; }
solve() { chmod +x build.sh; }
check() { [[ $(./build.sh) == built ]]; }
