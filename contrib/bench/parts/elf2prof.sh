# elf2prof on the clang subject: its time beside nm's, and its edges beside objdump's.
# shellcheck shell=sh source=contrib/bench/common.sh
. "$HERE/common.sh"
subject clang

measure -n 9 nm "nm $PROGRAM" elf2prof "elf2prof $PROGRAM" >results
timings results
elf2prof -o static.profdata "$PROGRAM"
"$HERE/objdump-edges" "$PROGRAM" static.profdata >edges
read -r both missed extra <edges
echo "  edges: $both in both, $missed only in objdump, $extra only in elf2prof"

target 'elf2prof: time against nm' "$(value results elf2prof ratio)" '<' 3
target 'elf2prof: percent of edges that agree with objdump' "100 * $both / ($both + $missed + $extra)" '>=' 99.9
