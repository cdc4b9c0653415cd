# profiledb consensus on 1,000 binaries with 10 submissions of 500 functions each, beside a
# checkout and one llvm-profdata for each binary.
# shellcheck shell=sh source=contrib/bench/common.sh
. "$HERE/common.sh"
subject clang
jobs=$(nproc)

# A fast-import stream. Each binary has a stretch of the program's names and a call graph of its
# own, which its submissions share but for a tenth of the functions and all the counts.
# shellcheck disable=SC2016
submissions() {
	nm -p "$PROGRAM" | "$(command -v mawk || echo awk)" '$2 ~ /^[tT]$/ && length($3) < 40 && !seen[$3]++ { names[total++] = $3 }
	function count() { return counts[int(rand() * 4096)] }
	function file(path) { print "M 100644 inline " path "\ndata <<END" }
	END {
		for (i = 0; i < 4096; i++)
			counts[i] = "" int(exp(rand() * rand() * 14))
		for (binary = 0; binary < 1000; binary++) {
			start = int(rand() * (total - 555))
			for (i = 0; i < 555; i++)
				for (calls[i] = n = int(rand() * rand() * 13); n; n--)
					callee[i * 16 + n] = names[start + int(rand() * rand() * 555)]
			print "commit refs/heads/submitted\ncommitter bench <> 1700000000 +0000\ndata 0"
			for (run = 0; run < 10; run++) {
				place = sprintf("package%d-1.0/binary%d/%08d-0000-4000-8000-%012d",
					binary / 2, binary, binary, run)
				file(place "/metadata.json")
				print "{\"architecture\": \"x86_64\", \"weight\": " (1 + run % 4) "}\nEND"
				file(place "/perf.profdata")
				for (i = 0; i < 555; i++) {
					if (i % 10 == run && i < 550)
						continue
					cost = count()
					printf "%s:%d:%d\n 0: %d", names[start + i], cost, count(), cost
					for (n = calls[i]; n; n--)
						printf " %s:%d", callee[i * 16 + n], count()
					print ""
				}
				print "END"
			}
		}
	}'
}

if [ ! -f ready ]; then
	rm -rf db
	git init -q --bare db
	submissions | git -C db -c core.compression=1 fast-import --quiet --depth=0
	: >ready
fi
submitted=$(git -C db rev-list --grep '^Add' --invert-grep --max-count=1 submitted)
git -C db update-ref refs/heads/submitted "$submitted"
git -C db ls-tree -r -l submitted | awk '{ bytes += $4 } END { printf "  %d MB of submissions\n", bytes / 1e6 }'

cat >baseline <<'END'
GIT_INDEX_FILE=$PWD/checkout.index git --git-dir=db --work-tree=checkout read-tree --reset -u submitted
ls -d checkout/*/* | xargs -P "$2" -I @ sh -c "$1 merge --sample --text -o @/consensus @/*/*.profdata"
END

# once LABEL COMMAND...: measure would warm up, which leaves these nothing to do.
once() {
	label=$1
	shift
	start=$(date +%s.%N)
	"$@"
	printf '%s\t%s\n' "$label" "$(calculate "$(date +%s.%N) - $start")" >>rounds
}

: >rounds
for peer in llvm-profdata-14 llvm-profdata-22; do
	command -v $peer >/dev/null || continue
	rm -rf checkout checkout.index
	mkdir checkout
	once "checkout and $peer" sh -e baseline $peer "$jobs"
done
rm -rf checkout
for round in 1 2 3; do
	git -C db update-ref -d refs/heads/consensus
	git -C db prune
	once full profiledb -C db consensus -j "$jobs"
	git -C db cat-file blob "submitted:package0-1.0/binary0/00000000-0000-4000-8000-00000000000$round/perf.profdata" |
		profiledb -C db submit --as package7-1.0/binary14 >/dev/null
	once 'after one submission' profiledb -C db consensus -j "$jobs"
done
[ "$(git -C db ls-tree -r consensus | wc -l)" -eq 1000 ]

# The median of each.
sort -t "$(printf '\t')" -k 1,1 -k 2,2n rounds | awk -F '\t' '
	{ times[$1, ++count[$1]] = $2 }
	END { for (label in count) print label "\t" times[label, int((count[label] + 1) / 2)] }' |
	sort >results
awk -F '\t' '{ printf "  %-44s %8.3f s\n", $1, $2 }' results
baseline=$(awk -F '\t' '/^checkout/ { print $2 }' results | sort -n | head -n 1)
target "full consensus: times as fast as the baseline" "$baseline / $(value results full wall)" '>=' 2
target "after one submission: share of the baseline" \
	"$(value results 'after one submission' wall) / $baseline" '<=' 0.02
