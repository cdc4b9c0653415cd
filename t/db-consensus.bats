# profiledb consensus.
# shellcheck disable=SC2016,SC2154
load helper
load database

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	db init
	cp -a db empty
	populate
	db consensus
	git -C db rm -q -r p-1/b1
	profile g | by_hand p-1/b2 3
	profile g | by_hand q-1/b 1
	commit
	git -C db checkout -q consensus
	cp -a db behind
	db consensus
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp -a "$BATS_FILE_TMPDIR/empty" db
}

# Three binaries, by hand.
populate() {
	for n in 1 2 3; do
		profile main "f$n" | by_hand "p-1/b$n" 1
		by_hand "p-1/b$n" 2 <"$DATA/autofdo.profdata"
	done
	commit
}

# received_blobs FILE: those in the packs that GIT_TRACE_PACKFILE wrote there, one after another.
received_blobs() {
	rm -rf received.git
	git init -q --bare received.git
	grep -obUaP 'PACK\x00\x00\x00\x02' "$1" | cut -d : -f 1 | while read -r offset; do
		git -C received.git unpack-objects -q < <(tail -c +$((offset + 1)) "$1") >/dev/null
	done
	git -C received.git cat-file --batch-all-objects --batch-check | awk '$2 == "blob" { print $1 }'
}

@test "the consensus is prof-merge's, and submissions by hand are as good as ours" {
	db submit --as p-1/b "$DATA/packaged.profdata"
	by_hand p-1/b 1 "$(cat "$DATA/metadata.json")" <"$DATA/autofdo.profdata"
	commit
	run --separate-stderr -0 db consensus
	[ -z "$output$stderr" ]
	consensus_of p-1/b >result
	prof-meta --weight 4 "$DATA/autofdo.profdata" | prof-merge - "$DATA/packaged.profdata" | holds result
	llvm_reads result
}

@test "only metadata.json gives the weight, and 0 withdraws" {
	profile a | prof-meta --weight 4 | by_hand p-1/b 1
	by_hand p-1/b 2 '{"weight": 3}' < <(profile b)
	commit
	db consensus
	[ "$(cost_of a p-1/b)" -eq 250000000000 ]
	echo '{"weight": 0}' >"db/$PLACE/metadata.json"
	commit
	db consensus
	[ "$(cost_of a p-1/b)/$(cost_of b p-1/b)" = 1000000000000/ ]
}

@test "only what changed is rebuilt, and nothing changed makes no commit" {
	populate
	db consensus
	[ "$(git -C db log -1 --format=%s consensus)" = 'Consensus: add 3' ]
	before=$(tips)
	db consensus
	db consensus --all
	[ "$(tips)" = "$before" ]
	git -C db rm -q -r p-1/b1
	profile g | by_hand p-1/b2 3
	profile g | by_hand q-1/b 1
	commit
	db consensus --plan | cut -d : -f 2 | holds <(printf '%s\n' p-1/b2 q-1/b)
	db consensus
	git -C db log -1 --format=%B consensus | sed -n 1,5p | holds <(printf '%s\n' \
		'Consensus: add 1, update 1, drop 1' '' 'drop p-1/b1' 'update p-1/b2' 'add q-1/b')
	before=$(tips)
	db consensus --all -j 5
	[ "$(tips)" = "$before" ]
	git clone -q db clone
	[ -z "$(profiledb -C clone consensus --plan)" ]
}

@test "more binaries than git is given paths for are all rebuilt" {
	mkdir -p db/p-1/b{1..101}/47db9098-0000-4000-8000-000000000001
	for directory in db/p-1/*/*; do
		profile f >"$directory/gmon.profdata"
		echo '{}' >"$directory/metadata.json"
	done
	commit
	db consensus
	[ "$(files consensus | wc -l)" -eq 101 ]
}

@test "a new policy, another merger or a commit by hand rebuilds everything" {
	populate
	db consensus
	echo '{"max_weight": 2}' >db/policy.json
	commit
	[ "$(db consensus --plan | wc -l)" -eq 3 ]
	db consensus
	[ -z "$(db consensus --plan)" ]
	rm db/.git/profiledb-unchanged
	git -C db reset -q --hard HEAD~
	git -C db worktree add -q ../work consensus
	[ -z "$(db consensus --plan)" ]
	good=$(git -C db rev-parse consensus)
	git -C work log -1 --format=%B | sed 's/^Merger: .*/Merger: 0.0.1/' | git -C work commit -q --amend -F -
	[ "$(db consensus --plan | wc -l)" -eq 3 ]
	git -C work reset -q --hard "$good"
	profile forged | tee work/stray >work/p-1/b1/consensus.profdata
	git -C work add -A
	git -C work commit -q --amend --no-edit
	db consensus
	git -C db diff --exit-code "$good" consensus
}

@test "a bad submission is named and skipped, once, and the rest go on" {
	populate
	db consensus
	before=$(git -C db rev-parse consensus)
	echo 'not a profile' | by_hand p-1/b1 3
	profile evil | by_hand p-1/b1 4 '{"weight": -1}'
	profile evil | gzip | by_hand p-1/b2 5
	profile evil | by_hand p-1/.hidden 6
	profile evil | by_hand $'p-1/new\nline' 7
	echo stray >db/p-1/notes
	commit
	run --separate-stderr -0 db consensus
	says 3/by-hand.profdata:1: '3: skipped' '4/metadata.json: weight must be' '5/by-hand.profdata: compressed' \
		'6: skipped' '7: skipped' 'p-1/notes: outside the layout'
	[ "$(git -C db rev-parse consensus)" = "$before" ]
	run --separate-stderr -0 db consensus
	[ -z "$stderr" ]
}

@test "a bad policy or aliases file stops the run" {
	populate
	before=$(git -C db rev-parse consensus)
	for case in '{"max_wieght": 2}|no setting' '{"format": 2}|format 2 is newer' '[]|not a JSON object' \
		'{"max_weight": "2"}|must be a number' '{"keep_newest": 1.5}|a whole number' '{|policy.json:1: not valid'; do
		echo "${case%|*}" >db/policy.json
		commit
		refuses 1 "${case#*|}" db consensus
	done
	git -C db rm -q policy.json
	printf '# renamed\np b-new\n' >db/aliases
	commit
	refuses 1 'aliases:2: expected PACKAGE LINK-NAME BINARY' db consensus
	[ "$(git -C db rev-parse consensus)" = "$before" ]
	printf '# renamed\np b-new b1\n' >db/aliases
	commit
	db consensus
	git -C db show consensus:aliases | holds db/aliases
	git -C db rm -q aliases
	commit
	db consensus
	[ "$(files consensus | wc -l)" -eq 3 ]
}

@test "JSON as people save it gives the same consensus" {
	printf '\xef\xbb\xbf{\r\n\t"max_weight": 3e0, "keep_newest": 2.0 \r\n}' >db/policy.json
	profile a | by_hand p-1/b 1
	profile b | by_hand p-1/b 2 $'\xef\xbb\xbf{"weight": 4, "runs": 2.0,\r\n "note": "\xc3\xa9"}\r\n\r'
	commit
	db consensus
	[ "$(cost_of a p-1/b)" -eq 250000000000 ]
}

@test "a missing object or a full disk is status 3, and commits nothing" {
	profile f{1..3000} | by_hand p-1/large 1
	populate
	before=$(tips)
	refuses 3 'nothing was changed' bash -c 'trap "" XFSZ; ulimit -f 20; profiledb -C db consensus'
	refuses 3 'nothing was changed' with_git 'case $* in *--batch*) "$REAL_GIT" "$@" | head -c 300; exit; esac' db consensus
	[[ $stderr != *skipped* ]]
	object=$(git -C db rev-parse "submitted:$PLACE/by-hand.profdata")
	mv "db/.git/objects/${object:0:2}/${object:2}" object
	refuses 3 'git fsck' db consensus
	[ "$(tips)" = "$before" ]
	mv object "db/.git/objects/${object:0:2}/${object:2}"
	db consensus
	[ "$(files consensus | wc -l)" -eq 4 ]
}

# Makes db a checked-out consensus that is due to gain, change and lose a file.
fall_behind() {
	rm -rf db
	cp -a "$BATS_FILE_TMPDIR/behind" db
}

finishes() {
	db consensus
	[ "$(git -C db rev-parse 'consensus^{tree}')" = "$(git -C "$BATS_FILE_TMPDIR/db" rev-parse 'consensus^{tree}')" ]
	[ -z "$(git -C db status --porcelain)" ]
}

@test "a failure at any step that writes changes nothing" {
	fall_behind
	before=$(tips)
	for step in hash-object '-w -t tree' commit-tree 'read-tree -m' update-ref; do
		run -3 with_git "case \$* in *'$step'*) exit 1; esac" db consensus
		[ "$(tips)/$(git -C db status --porcelain)" = "$before/" ]
	done
	finishes
}

@test "killed after any step that writes, the next run finishes the job" {
	for step in hash-object '-w -t tree' commit-tree 'read-tree -m' update-ref; do
		fall_behind
		TMPDIR=$PWD run ! with_git "case \$* in *'$step'*) "'"$REAL_GIT" "$@"; kill -s KILL 0; esac' \
			setsid -w profiledb -C db consensus
		finishes
	done
}

@test "a checkout killed halfway is reported by its lock, then mended" {
	fall_behind
	TMPDIR=$PWD run ! with_git 'case $* in *"read-tree -m"*)
		cd db && : >.git/index.lock && rm -r p-1/b1 && mkdir -p q-1/b
		printf "# profiledb.fo" | tee q-1/b/consensus.profdata >p-1/b2/consensus.profdata
		kill -s KILL 0
	esac' setsid -w profiledb -C db consensus
	refuses 3 "$PWD/db/.git/index.lock is in the way" db consensus
	rm db/.git/index.lock
	finishes
}

@test "a checkout that fills the disk is taken back" {
	fall_behind
	# Nothing more can be written until the partial file has gone.
	refuses 3 'cannot update branch consensus' with_git 'partial=db/q-1/b/consensus.profdata
	case $* in
	*"read-tree -m"*) mkdir -p db/q-1/b && printf "# prof" >$partial; exit 128 ;;
	*update-index*) [ ! -e $partial ] || exit 128 ;;
	esac' db consensus
	[ -z "$(git -C db status --porcelain)" ]
}

@test "an edit to a checked-out consensus is never overwritten" {
	fall_behind
	echo mine >>db/p-1/b2/consensus.profdata
	before=$(tips)
	refuses 1 'local changes are in the way' db consensus
	[ "$(tips)/$(tail -n 1 db/p-1/b2/consensus.profdata)" = "$before/mine" ]
}

@test "several runs at once make one commit, and a stale lock is named" {
	populate
	: >db/.git/refs/heads/consensus.lock
	refuses 3 "$PWD/db/.git/refs/heads/consensus.lock" db consensus
	rm db/.git/refs/heads/consensus.lock
	pids=()
	for _ in 1 2 3; do
		db consensus &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do wait "$pid"; done
	[ "$(git -C db rev-list --count consensus)" -eq 2 ]
}

@test "the tree depends on the submissions alone" {
	for n in 1 2 3 4; do profile main "f$n" "g$((n % 2))" | prof-meta --weight "$n" >"$n.profdata"; done
	db submit --as p-1/b 1.profdata 2.profdata 3.profdata 4.profdata
	db consensus -j 1
	profiledb -C other init --bare
	git -C other config core.autocrlf true
	for n in 4 2 3 1; do
		profiledb -C other submit --as p-1/b $n.profdata
		LC_ALL=C.UTF-8 profiledb -C other consensus -j 3
	done
	[ "$(git -C other rev-parse 'consensus^{tree}')" = "$(git -C db rev-parse 'consensus^{tree}')" ]
}

@test "submissions meet under names that differ only in a series" {
	ours=python-3.11.2/python debian=python3.11-3.11.2/python3.11
	profile main ours | by_hand $ours 1
	profile main between | by_hand python-3.11.2/python-gdb 1
	profile main newer | by_hand python3.11-3.11.3/python3.11 1
	commit
	db consensus
	profile main debian | by_hand $debian 1
	commit
	git clone -q --bare db jobs.git
	db consensus -j 4
	[ "$(consensus_of $ours | sed -n 's/^\([a-z]*\):.*/\1/p' | sort | xargs)" = 'debian main ours' ]
	cmp <(consensus_of $ours) <(consensus_of $debian)
	(cd db && git ls-tree -r -l submitted $ours $debian | prof-merge --git) | cmp - <(consensus_of $ours)
	profiledb -C jobs.git consensus --plan | xargs -n 1 profiledb -C jobs.git consensus --job |
		profiledb -C jobs.git consensus --collect
	[ "$(git -C jobs.git rev-parse 'consensus^{tree}')" = "$(git -C db rev-parse 'consensus^{tree}')" ]
	git -C db rm -qr $debian
	commit
	db consensus
	[ -z "$(cost_of debian $ours)" ]
	[ "$(files consensus | wc -l)" -eq 3 ]
}

@test "jobs spread over clones by GNU parallel give the same tree" {
	need parallel
	echo 'not a profile' | by_hand p-1/bad 1
	profile f | by_hand 'libstdc++-12.2~rc1/[ $x' 1
	populate
	for clone in 1 2 whole; do git clone -q --bare db $clone.git; done
	profiledb -C whole.git consensus
	db consensus --plan >plan
	HOME=$PWD parallel -j 2 'profiledb -C {%}.git consensus --job {}' <plan >results
	before=$(tips)
	refuses 1 'cut short' db consensus --collect < <(head -n -2 results | sed '$d')
	refuses 1 'no result came' db consensus --collect < <(db consensus --job "$(head -n 1 plan)")
	refuses 1 'one release everywhere' db consensus --collect < <(sed '1s|/|.1/|' results)
	[ "$(tips)" = "$before" ]
	db consensus --collect <results
	[ "$(git -C whole.git rev-parse 'consensus^{tree}')" = "$(git -C db rev-parse 'consensus^{tree}')" ]
	[ -z "$(db consensus --plan)" ]
}

# bats test_tags=plain
@test "a job from a remote fetches the planned files of its binary and synonyms, and no others" {
	echo '{"max_weight": 2}' >db/policy.json
	for name in p-1/b p-1/sibling p-2/b q-1/b 'clang-14-14.0/[ $x' 'clang-14.0/[ $x'; do
		weight=$((weight + 1))
		by_hand "$name" $weight "{\"weight\": $weight}" < <(profile main "f$weight")
	done
	commit
	db consensus --plan >plan
	by_hand p-1/b 9 < <(profile later)
	commit
	mkdir host
	for wanted in p-1/b 'clang-14.0/[ $x'; do
		job=$(grep -F ":$wanted" plan)
		: >packs
		GIT_TRACE_PACKFILE=$PWD/packs env -C host profiledb consensus --job "$job" --remote ../db >result
		db consensus --job "$job" | holds result
		received_blobs packs | holds <(git -C db ls-tree -r submitted~ |
			grep -F -e policy.json -e "${wanted#clang}/" | awk '{ print $3 }' | sort)
	done
	[ -z "$(ls -A host)" ]
	git -C db config uploadpack.allowFilter false
	profiledb consensus --job "$job" --remote db 2>warning | holds result
	grep -q 'filtering not recognized' warning
	refuses 2 'needs --job' db consensus --remote db
	refuses 2 'as --plan prints it' profiledb consensus --job submitted:p-1/b --remote db
}

@test "progress shows on a terminal" {
	need script
	populate
	script -qec 'profiledb -C db consensus && profiledb -C db check' /dev/null </dev/null >terminal
	grep -q 'Merging: 3 of 3' terminal
	grep -q 'Checking: 6 of 6' terminal
}
