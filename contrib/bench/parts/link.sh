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

rm "$SUBJECT/timed"

database=$SUBJECT/db
subject clang-16
link="$HERE/clang/link $SUBJECT/timed"
older="$(prof-ld --flags g++) --profiledb=$database --profile-strict --profile=clang-16/clang"
rm log
measure -n 5 'GNU ld, clang 16' "$link -fuse-ld=bfd" \
	"with 14's profile" "$link -fuse-ld=bfd $older" >older-ld
measure -n 5 'lld, clang 16' "$link $LLD" "with 14's profile" "$link $LLD $older" >older-lld
timings older-ld
timings older-lld
[ "$(sed 's/.*, //' log | sort -u)" = 'matched to the inputs' ]
echo "  with lld, against without: $(value older-lld "with 14's profile" ratio)"
target "link time with another release's profile" "$(value older-ld "with 14's profile" ratio)" '<=' 1.3
rm "$SUBJECT/timed"
