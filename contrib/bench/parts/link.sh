# What prof-ld adds to GNU ld's time on the clang subject.
# shellcheck shell=sh source=contrib/bench/common.sh
. "$HERE/common.sh"
subject clang
train

link="$HERE/clang/link $SUBJECT/timed -fuse-ld=bfd"
hooked="$link $(prof-ld --flags g++) --profiledb=$SUBJECT/db --profile-strict"
export PROFILEDB_LOG="$PWD/log"
rm -f log
measure -n 11 'GNU ld' "$link" 'with prof-ld' "$hooked --profile=$PACKAGE/clang" >results
timings results
[ "$(cut -f 2 log | sort -u)" = ordered ]
target 'link time with prof-ld, against without' "$(value results 'with prof-ld' ratio)" '<=' 1.25

measure -n 1 'with prof-ld, for a new release (two links)' \
	"$hooked --profile=$PACKAGE/clang --profile-match=always" >twice
timings twice
rm "$SUBJECT/timed"
