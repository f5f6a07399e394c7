request='What is the total of the amount column in sales.csv?'
prepare() { put sales.csv item,amount pens,120 ink,45 paper,308; }
solve() { awk -F, 'NR > 1 { total += $2 } END { print total }' sales.csv; }
check() { says 473; }
