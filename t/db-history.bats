# profiledb restart, rejoin and pack.
# shellcheck disable=SC2016 # other shells expand them
# bats file_tags=plain
load helper
load database

# A bare db that has had a submission expire, and one edited; and a clone of it from before that.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	db init
	echo '{"keep_newest": 1, "max_age_days": 3650}' >db/policy.json
	profile expired | by_hand p-1/b 1
	commit 2001-01-01
	profile expired | git -C db hash-object --stdin >object
	profile older | by_hand p-1/b 2 '{"submitter": "alice"}'
	GIT_AUTHOR_NAME=Alice commit 2025-01-01
	GIT_COMMITTER_DATE=2025-01-02T01:00:00Z db consensus
	git clone -q db clone
	profile newer | by_hand p-1/b 3 '{"submitter": "bob"}'
	profile other | by_hand 'q-1/é b' 4
	commit 2025-06-01
	profile older | by_hand p-1/b 2 '{"submitter": "alice", "weight": 2}'
	commit 2025-07-01
	db expire
	GIT_COMMITTER_DATE=2025-01-02T02:00:00Z db consensus
	git clone -q --bare db server.git
}

copy_server() {
	cp -R "$BATS_FILE_TMPDIR/server.git" db
	EXPIRED=$(cat "$BATS_FILE_TMPDIR/object")
}

copy_clone() {
	cp -R "$BATS_FILE_TMPDIR/clone" clone
	git -C clone remote set-url origin "$PWD/db"
}

# Each pair of dates is the last second that a submission lives, and the next.
describe() {
	db list
	db status --json
	for now in 2034-12-30T12:00:0{0,1}Z; do
		echo "$now"
		db expire --dry-run --now "$now"
	done
	cat "$(db dist).sha256"
}

@test "a restart keeps what is live as it was, archives the rest, and frees the disk" {
	copy_server
	describe >before
	grep -A1 12:00:01Z before | grep 000000000002
	tips >old
	archive=$(db restart archive)
	describe | holds before
	run -1 git -C db cat-file -e "$EXPIRED"
	git -C db fsck --strict
	db check 2>&1 | holds /dev/null
	db consensus --plan | holds /dev/null
	[ "$(git -C db log --format=%an submitted -- 'p-1/b/*2/*')" = Alice ]
	git clone -q --bare "$archive" archived
	tips archived | holds old
	git -C archived cat-file -e "$EXPIRED"
	profile later | db submit --as p-1/b
	GIT_COMMITTER_DATE=2025-01-02T03:00:00Z db consensus
	[ "$(db dist)" = ./profiledb-data-2025.01.02.3.tar.gz ]
}

@test "a submission that arrives during a restart is kept, and a bad archive stops one" {
	copy_server
	tips >old
	refuses 3 'cannot write and verify' with_git \
		'case $* in *"bundle create"*) "$REAL_GIT" "$@" | head -c -9; exit; esac' db restart archive
	tips | holds old
	[ -z "$(ls archive)" ]
	# A push takes no lock, and so can come at the last moment.
	profile f >late
	with_git 'case $* in *"profiledb restart"*)
		! mkdir raced 2>/dev/null || profiledb submit --push db --as p-1/late late >&2; esac' db restart archive
	db list p/late
	[ "$(db consensus --plan | cut -d : -f 2)" = p-1/late ]
	run -1 git -C db cat-file -e "$EXPIRED"
}

@test "a restart that is killed loses nothing, and pack finishes one that had moved the branches" {
	copy_server
	db list >before
	for step in '"profiledb restart"' pack-objects; do
		run -137 with_git "case \$* in *$step*) kill -9 \$(cat pid); exit 1; esac" \
			sh -c 'echo $$ >pid && TMPDIR=$PWD exec profiledb -C db restart archive'
		db list | holds before
	done
	git -C db tag kept "$(git bundle list-heads archive/*.bundle HEAD | cut -d ' ' -f 1)"
	db pack 2>&1 | grep 'refs/tags/kept keeps the old history'
	git -C db tag -d kept
	db pack
	run -1 git -C db cat-file -e "$EXPIRED"
	git -C db fsck --strict
}

@test "a restart works in a work tree with SHA-256 and reftable, twice" {
	use_new_git
	GIT_DEFAULT_HASH=sha256 GIT_DEFAULT_REF_FORMAT=reftable db init
	echo '{"keep_newest": 0}' >db/policy.json
	profile f | db submit --as p-1/b >live
	for round in 1 2; do
		profile "expired$round" | by_hand p-1/b $round
		commit 2001-01-01
		db expire
		db restart archive
		run -1 git -C db cat-file -e "$(profile "expired$round" | git -C db hash-object --stdin)"
	done
	db list | cut -f 1 | holds live
	[ -z "$(git -C db status --porcelain)" ]
	git -C db fsck --strict
}

@test "a clone rejoins with its unpushed submissions, and brings nothing old back" {
	copy_server
	copy_clone
	path=$(profile mine | GIT_COMMITTER_DATE=2025-08-01T00:00:00Z profiledb -C clone submit --as p-1/mine)
	db restart archive
	refuses 1 'this is a clone' profiledb -C clone restart archive
	git -C clone fetch -q
	profiledb -C clone rejoin
	[ -z "$(git -C clone status --porcelain)" ]
	[ "$(git -C clone log --format=%cs origin/submitted..submitted)" = 2025-08-01 ]
	git -C clone push -q
	db list "$path"
	[ "$(db list | wc -l)" -eq 4 ]
	profiledb -C clone pack
	run -1 git -C clone cat-file -e "$EXPIRED"
}

@test "rejoin moves nothing if both sides changed a file" {
	copy_server
	copy_clone
	echo '{"weight": 3}' >"$(echo clone/p-1/b/*2/metadata.json)"
	git -C clone commit -q -a -m Edit
	old=$(git -C clone rev-parse submitted)
	db restart archive
	refuses 1 'metadata.json: both commit' profiledb -C clone rejoin
	[ "$(git -C clone rev-parse submitted)" = "$old" ]
}

@test "pack finds the deltas that git's own packing misses" {
	db init
	# Sorted by size, as git sorts files of one name, those of a binary are 40 apart.
	for binary in {1..40}; do
		for round in 1 2 3; do
			awk -v binary="$binary" -v count=$((600 + 40 * round + binary)) \
				'BEGIN { srand(binary); while (count--) printf "f%07d:1:1\n", rand() * 1e7 }' |
				by_hand "p$binary-1/b" "$round"
		done
	done
	commit
	git -C db gc -q
	before=$(cat db/.git/objects/pack/*.pack | wc -c)
	db pack --all
	[ "$(cat db/.git/objects/pack/*.pack | wc -c)" -lt $((before / 2)) ]
	git -C db fsck --strict
}

@test "compact_profiles stores all that was sent, and gives the same consensus" {
	stored=$ROOT/t/data/profile/compact.profdata
	prof-meta "$stored" >plain
	grep -qx '#= size=655 ran=1 first=0.333333' plain
	awk 'BEGIN { while (n++ < 250) printf "f%d:%d:1\n#= first=%.6f\n", n, n, n * 7 % 251 / 251 }' >long
	for setting in 0 1; do
		rm -rf db
		db init
		echo "{\"compact_profiles\": $setting}" >db/policy.json
		commit
		db submit --as p-1/b plain long >paths
		db consensus
		consensus_of p-1/b >consensus.$setting
	done
	cmp consensus.0 consensus.1
	cmp "$stored" "db/$(sed -n 1p paths)/profile.profdata"
	prof-meta "db/$(sed -n 2p paths)/profile.profdata" | holds <(prof-meta long)
	sed 's/^#=first.*/& 1 1/' "$stored" >bad
	refuses 1 'bad:13: #=first has more numbers' prof-meta bad
	sed 's/^#=first.*/& 666668/' "$stored" >bad
	refuses 1 'sum is at most 1000000' prof-meta bad
}
