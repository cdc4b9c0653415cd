# usage: awk -v seed=N [-v scale=N] -f random-profile.awk
# A profile with lines, inlined frames, static edges and fields. Only the counts depend on scale.
function pick(n) { return int(rand() * n) }
function count() { return sprintf("%.0f", (pick(4) ? pick(10 ^ pick(7)) : 0) * (scale ? scale : 1)) }
function name() { return "f" pick(60) (pick(5) ? "" : ".part." pick(2)) }
function lines(pad,    n, m, line) {
	for (n = pick(5); n; n--) {
		line = pad pick(6) (pick(3) ? "" : "." pick(3)) ": "
		if (length(pad) < 4 && !pick(4)) {
			print line name() ":" count()
			lines(pad " ")
			continue
		}
		line = line count()
		for (m = pick(4); m; m--)
			line = line " " name() ":" count()
		print line
	}
}
BEGIN {
	srand(seed)
	print "# profiledb.format: 1"
	print "# profiledb.weight: " (1 + pick(4000)) / 1000
	print "# profiledb.runs: " 1 + pick(9)
	print "# profiledb.complete: " (pick(2) ? "true" : "false")
	for (i = 0; i < 60; i++) {
		if (i && !pick(3))
			continue
		print "f" i ":" count() ":" count()
		if (pick(3))
			print "#= size=" 1 + pick(900) " ran=" (1 + pick(8)) / 8 " first=" pick(100) / 100
		lines(" ")
	}
	print "# profiledb.end"
}
