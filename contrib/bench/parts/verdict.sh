# How often prof-bench calls a command worse than itself. The program is tiny, since steps in the
# counts of memory and the noise of starting a process matter most there.
# shellcheck shell=sh source=contrib/bench/common.sh
. "$HERE/common.sh"
tries=${TRIES:-500} alarms=0

echo 'int main(void) { return 0; }' | cc -O2 -xc -o tiny -
for _ in $(seq "$tries"); do
	prof-bench ./tiny ./tiny >verdict || {
		[ $? -eq 1 ] || exit 1
		alarms=$((alarms + 1))
	}
done
echo "  worse than itself in $alarms of $tries tries"

target 'prof-bench: false alarms in 100 tries' "100 * $alarms / $tries" '<' 1
