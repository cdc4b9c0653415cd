# What prof-cc adds to a compile, once the profile is converted.
# shellcheck shell=sh source=contrib/bench/common.sh
. "$HERE/common.sh"

rm -rf lines lines.git tmp
mkdir -p tmp lines/big-1.0/big
export TMPDIR="$PWD/tmp"
awk 'BEGIN {
	print "# profiledb.coverage: \"blocks\"\n# profiledb.complete: true"
	for (f = 1; f <= 20000; f++) {
		printf "function_%d:%d:%d\n", f, 20 * f, f
		for (line = 1; line <= 20; line++)
			printf " %d: %d\n", line, f
	}
}' >lines/big-1.0/big/lines.profdata
git -C lines init -q -b lines
git -C lines add -A
git -C lines commit -q -m lines
git clone -q --bare lines lines.git

cat >cc <<'EOF'
#!/bin/sh
case "$*" in *-dM*) exec gcc "$@" ;; esac
EOF
chmod +x cc
compile='./cc -O2 -c empty.c'
# shellcheck disable=SC2086
prof-cc --profiledb=lines --profile=big $compile 2>messages
[ ! -s messages ]
measure -n 101 alone "$compile" snapshot "prof-cc --profiledb=lines --profile=big $compile" \
	git "prof-cc --profiledb=lines.git --profile=big $compile" >results
for source in snapshot git; do
	target "milliseconds added to a compile, from $source" \
		"1000 * ($(value results $source wall) - $(value results alone wall))" '<' 10
done
