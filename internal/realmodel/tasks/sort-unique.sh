request='Write the lines of names.txt to sorted.txt, sorted and without duplicates.'
prepare() { put names.txt mia ben zoe ben ada mia; }
solve() { sort -u names.txt >sorted.txt; }
check() { holds sorted.txt ada ben mia zoe && holds names.txt mia ben zoe ben ada mia; }
