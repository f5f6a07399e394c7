request='"bash greet.sh" should print hello, but it fails. Fix the script.'
prepare() { put greet.sh '#!/bin/bash' 'ehco hello'; }
solve() { sed -i s/ehco/echo/ greet.sh; }
check() { [[ $(bash greet.sh 2>&1) == hello ]]; }
