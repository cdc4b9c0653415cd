# The pages that held-out runs of node touch when an eighth of the weight is junk.
# shellcheck shell=sh source=contrib/bench/common.sh
. "$HERE/common.sh"
node=$(readlink -f "$(command -v node)")

# Of several names at one address, a profile has the greatest.
nm -n -S -t d "$node" | sort -k 1,1 -k 4,4r |
	awk '$3 ~ /^[tTwW]$/ && !addresses[$1]++ && !names[$4]++ { print $4, $2 + 0 }' >functions
[ -s functions ] || {
	echo "bench: $node has no symbols; put a build from nodejs.org first on the PATH" >&2
	exit 1
}
n=0
while read -r script; do
	n=$((n + 1))
	prof-record -o entered$n -- "$node" -e "$script" </dev/null >/dev/null
	[ $n -gt 7 ] ||
		prof-record --no-breakpoints -F 10000 -o sampled$n -- "$node" -e "$script" </dev/null >/dev/null
done <"$HERE/node-workloads"

for kind in entered sampled; do
	"$HERE/spoil" 2 functions entered8,entered9,entered10 "$kind"[1-7] >$kind.results
	sort -t "$(printf '\t')" -k 2,2n $kind.results | tail -n 3 | tee worst | sed 's/^/  /'
	target "$kind: pages under the worst junk" "$(tail -n 1 worst | cut -f 2)" '<=' 1.05
	target "$kind: pages of an honest minority's workload" "$(tail -n 1 $kind.results | cut -f 2)" '<' 1
done
