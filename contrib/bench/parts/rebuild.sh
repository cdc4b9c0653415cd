# A full rebuild of 1 and of 100 binaries with 100 real submissions each. EARLIER may name the
# profiledb of an earlier release, to compare with.
# shellcheck shell=sh source=contrib/bench/common.sh
. "$HERE/common.sh"

# make_database BINARIES: they all have the same recordings.
make_database() {
	rm -rf "db$1"
	profiledb -C "db$1" init --bare
	profiledb -C "db$1" submit --as package1-1.0/binary recorded/* >/dev/null
	tree=$(git -C "db$1" rev-parse submitted:package1-1.0)
	{
		printf 'commit refs/heads/submitted\ncommitter bench <> %d +0000\ndata 0\n' "$(date +%s)"
		echo 'from refs/heads/submitted^0'
		seq -f "M 040000 $tree package%g-1.0" "$1"
	} | git -C "db$1" fast-import --quiet
	git -C "db$1" repack -q -a -d
}

record_python 100
echo "  a submission has $(($(cat recorded/* | wc -c) / 100000)) kB of text"
for binaries in 1 100; do
	make_database $binaries
	set -- "$binaries binaries" "profiledb -C db$binaries consensus --all"
	[ -z "${EARLIER:-}" ] || set -- "$@" earlier "$EARLIER -C db$binaries consensus --all"
	measure -n 1 "$@" >results
	timings results
done
seconds=$(value results '100 binaries' wall)
target 'hours for 5,000 binaries, extrapolated' "$seconds * 50 / 3600" '<=' 1
[ -z "${EARLIER:-}" ] || target "time / the earlier release's" "$seconds / $(value results earlier wall)" '<=' 0.5
