# usage: awk -v seed=N -v seen=SHARE -f crowd.awk
# Writes a program's list of functions, and profiles run1 to run9 of it, to the current directory.
# Every run starts up alike and then uses some features, each a stretch of the program. run9 uses
# features that no other does. The first seven see only that share of what they run.
function enter(feature,    i) {
	for (i = 0; i < SPAN; i++)
		if (used[feature * SPAN + i] > 0.3 + (feature > 10) * rand() / 8)
			entered[count++] = feature * SPAN + i
}
BEGIN {
	srand(seed)
	SPAN = 30
	for (f = 0; f < 100 * SPAN; f++) {
		print "f" f, size[f] = 16 + int(rand() * rand() * 6000) >"functions"
		used[f] = rand()
		heat[f] = rand()
	}
	for (run = 1; run <= 9; run++) {
		count = 0
		for (feature = 0; feature < 45; feature++)
			if (feature < 10 || (run == 9 ? feature >= 40 : feature < 40 && rand() < 4 / (feature - 6)))
				enter(feature)
		file = "run" run
		complete = seen == 1 || run > 7
		print "# profiledb.complete: " (complete ? "true" : "false") >file
		for (i = 0; i < count; i++) {
			f = entered[i]
			if (!complete && heat[f] + rand() < 2 - 2 * seen)
				continue
			cost = 1 + int(1000 * heat[f] ^ 8 * rand())
			print "f" f ":" cost ":1\n#= size=" size[f] (complete ? " first=" i / count : "") >file
			next_one = i + 1 < count && (complete || heat[entered[i + 1]] > 0.8)
			print " 0: " cost (next_one ? " f" entered[i + 1] ":" cost : "") >file
		}
	}
}
