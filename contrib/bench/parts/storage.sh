# What a real submission costs once packed, and an extract and a restart at two sizes.
# shellcheck shell=sh source=contrib/bench/common.sh
. "$HERE/common.sh"

# disk DATABASE BRANCH: the bytes that the branch's objects take.
disk() {
	git -C "$1" rev-list --objects --disk-usage "$2"
}

# store COMPACT: submits one at a time, and sets the bytes for each as arrived and packed.
store() {
	rm -rf "db$1"
	profiledb -C "db$1" init
	echo "{\"compact_profiles\": $1}" >"db$1/policy.json"
	git -C "db$1" add policy.json
	git -C "db$1" commit -q -m 'Set the policy'
	count=0
	for profile in recorded/*; do
		profiledb -C "db$1" submit "$profile" >/dev/null
		count=$((count + 1))
	done
	arrived=$(($(git -C "db$1" rev-list --objects --no-object-names submitted |
		git -C "db$1" pack-objects -q --window=0 --stdout | wc -c) / count))
	profiledb -C "db$1" consensus
	profiledb -C "db$1" pack
	packed=$(($(disk "db$1" submitted) / count))
	echo "  compact_profiles $1: $arrived bytes for each submission as it arrives, $packed packed"
}

# compare_size BINARIES: sets fetched.
compare_size() {
	"$HERE/synthesise-database" "made$1" "$1"
	rm -rf db archive fetched
	cp -R "made$1" db
	profiledb -C db expire --now "@$(($(date +%s) + 430 * 86400))" >/dev/null
	profiledb -C db consensus
	profiledb -C db pack
	git config -f settings remote.bench.url "file://$PWD/db"
	git config -f settings remote.bench.uploadpack "f() { git upload-pack \"\$1\" | tee -a '$PWD/fetched'; }; f"
	GIT_CONFIG_GLOBAL=$PWD/settings profiledb dist --remote bench --package package1-1.0 -o extracts >/dev/null
	fetched=$(wc -c <fetched)
	before=$(du -sk db | cut -f 1)
	later=@$(($(date +%s) + 580 * 86400))
	profiledb -C db expire --dry-run --now "$later" >due
	start=$(date +%s.%N)
	profiledb -C db restart archive >/dev/null
	seconds=$(calculate "$(date +%s.%N) - $start")
	profiledb -C db expire --dry-run --now "$later" | cmp - due
	printf '  %d submissions: an extract fetches %d bytes; a restart takes %.1f s, from %d to %d KiB\n' \
		$((100 * $1)) "$fetched" "$seconds" "$before" "$(du -sk db | cut -f 1)"
}

record_python 12
store 0
whole=$arrived
store 1
[ "$(git -C db0 rev-parse 'consensus^{tree}' 'lines^{tree}')" = \
	"$(git -C db1 rev-parse 'consensus^{tree}' 'lines^{tree}')" ]
target 'a compact submission, packed: share of one stored whole' "$packed / $whole" '<=' 0.333
extract=$(profiledb -C db1 dist --package python3.11 -o extracts)
echo "  Python's extract has $(wc -c <"$extract") bytes"

compare_size 5
compare_size 500
target 'an extract among 50,000 submissions: KiB fetched' "$fetched / 1024" '<=' 100
