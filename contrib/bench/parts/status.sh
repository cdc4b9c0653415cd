# Whether the score of profiledb status ranks orders as measured peak RSS does, and whether its
# time depends on the rest of the database.
# shellcheck shell=sh source=contrib/bench/common.sh disable=SC2046,SC2086 # lists of arguments
. "$HERE/common.sh"

"$HERE/python/build" "$BENCH/python" >>"$BENCH/python.log" 2>&1
export PYTHONHASHSEED=0 PYTHONNOUSERSITE=1 PYTHONPYCACHEPREFIX="$PWD/bytecode" PYTHONHOME="$PWD"
PYTHONPATH=$BENCH/python/source/Lib:$(echo "$BENCH"/python/objects/build/lib.*)
export PYTHONPATH
unset PYTHONDONTWRITEBYTECODE
subject clang

# link_order NAME [LINK-FLAG...]
link_order() {
	output=$kind/$1
	shift
	case $kind in
	python) "$HERE/python/link" "$BENCH/python" "$output" -Wl,--strip-debug "$@" ;;
	clang) "$HERE/clang/link" "$output" $LLD "$@" ;;
	esac
}

# arguments_of FILE: those that run that workload.
arguments_of() {
	if [ "$kind" = clang ]; then arguments "${1##*/}"; else echo "$1"; fi
}

# junk SEED: a false profile, in which a random third of the program's functions ran.
junk() {
	nm -S -t d "$program" | awk -v seed="$1" 'BEGIN { srand(seed) }
		$3 ~ /^[tTwW]$/ && !seen[$4]++ && rand() < 1 / 3 {
			printf "%s:1:1\n#= size=%d first=%.6f\n", $4, $2, rand()
		}'
}

# try_order NAME PROFILE...: links by their consensus. Then the judged workloads' profiles are
# submitted beside them, one at a time, and their scores added to WORKLOAD.scores.
try_order() {
	order=$1
	shift
	rm -rf db
	profiledb -C db init --bare >/dev/null
	profiledb -C db submit --as p-1/b "$@" >/dev/null
	profiledb -C db consensus
	[ "$order" = unordered ] ||
		link_order "$order" $(prof-ld --flags gcc) "-Wl,--profiledb=$PWD/db,--profile=p-1/b"
	for file in "$workloads"/judge/*; do
		path=$(profiledb -C db submit --as p-1/b "$kind/${file##*/}.judge")
		profiledb -C db status --json |
			jq --arg path "$path" '.binaries[].submissions[] | select(.path == $path).score' |
			sed "s/^/$order /" >>"$kind/${file##*/}.scores"
		git -C db update-ref refs/heads/submitted submitted^
	done
}

try_orders() {
	for file in "$workloads"/train/* "$workloads"/judge/*; do
		"$program" $(arguments_of "$file") >/dev/null
		prof-record -o "$kind/${file##*/}.$(basename "${file%/*}")" -- \
			"$program" $(arguments_of "$file") >/dev/null
	done
	# A profile that names none of the program's functions orders nothing.
	echo 'no_such_function:1:1' | try_order unordered
	junk 1 | try_order junk
	for file in "$kind"/*.train; do
		try_order "$(basename "$file" .train)" "$file"
	done
	try_order all "$kind"/*.train
}

# Spearman's coefficient of the second and third columns. Ties share their mean rank.
rank_correlation() {
	awk '{ a[NR] = $2; b[NR] = $3 }
	function rank(values, i,    j, below) {
		for (j = 1; j <= NR; j++)
			below += values[j] < values[i] ? 1 : values[j] == values[i] ? 0.5 : 0
		return below - NR / 2
	}
	END {
		for (i = 1; i <= NR; i++) {
			x = rank(a, i); y = rank(b, i)
			xy += x * y; xx += x * x; yy += y * y
		}
		print xy / sqrt(xx * yy)
	}' "$1"
}

# judge WORKLOAD
judge() {
	file=$1 scores=$kind/${1##*/}.scores
	set --
	while read -r order _; do
		set -- "$@" "$order" "$PWD/$kind/$order $(arguments_of "$file")"
	done <"$scores"
	measure -p -e -n "$rounds" "$@" >results
	while read -r order score; do
		echo "$order $score $(value results "$order" rss)"
	done <"$scores" | sort -k 2,2n >ranked
	echo "  $kind, ${file##*/}:"
	awk '{ printf "  %-16s score %5.2f %7.2f MiB\n", $1, $2, $3 / 1024 }' ranked
	target "$kind, ${file##*/}: rank correlation of score and RSS" "$(rank_correlation ranked)" '>=' 0.8
}

# rank_orders KIND WORKLOADS ROUNDS: the directory WORKLOADS has train and judge.
rank_orders() {
	kind=$1 workloads=$2 rounds=$3 program=$PWD/$1/unordered
	rm -rf "$kind"
	mkdir "$kind"
	link_order unordered
	try_orders
	for workload in "$workloads"/judge/*; do judge "$workload"; done
}

# crowd DATABASE: adds 500,000 submissions of 2,500 other packages, in a commit for each package.
crowd() {
	awk 'BEGIN {
		print "blob\nmark :1\ndata 3\n{}\nblob\nmark :2\ndata 6\nf:1:1"
		for (n = 0; n < 500000; n++) {
			if (n % 200 == 0)
				print "commit refs/heads/submitted\ncommitter bench <> 2000000000 +0000\ndata 0"
			if (!n)
				print "from refs/heads/submitted^0"
			place = sprintf("other%d-1/b%d/%08d-0000-4000-8000-000000000000", n / 200, n / 20, n)
			print "M 100644 :1 " place "/metadata.json\nM 100644 :2 " place "/p.profdata"
		}
	}' | git -C "$1" fast-import --quiet
}

compare_databases() {
	if [ ! -f crowded ]; then
		rm -rf small large
		profiledb -C small init --bare
		profiledb -C small submit --as p-1/b clang/*.train >/dev/null
		cp -R small large
		crowd large
		: >crowded
	fi
	measure -n 5 'alone' 'profiledb -C small status p' \
		'among 500,000 submissions' 'profiledb -C large status p' >results
	timings results
	target 'status of one package: large database / small' \
		"$(value results 'among 500,000 submissions' ratio)" '<=' 1.5
}

# Python's orders differ by little more than the noise, so it takes many rounds.
rank_orders python "$HERE/python" 21
rank_orders clang "$HERE" 1
compare_databases
