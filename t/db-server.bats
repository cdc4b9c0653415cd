# profiledb check, expire and dist, the hook, and the operator's manual.
# bats file_tags=plain
# shellcheck disable=SC2016,SC2094,SC2154
load helper
load database

# A server with the hook and the maintainer boss, and a clone of it in db.
serve() {
	profiledb -C server.git init --bare
	cp "$SERVER/pre-receive" server.git/hooks
	git -C server.git config profiledb.maintainer boss
	git clone -q server.git db
}

# push_as USER [ARGUMENT...]
push_as() {
	PROFILEDB_USER=$1 git -C db push -q origin "${@:2}"
}

# declined TEXT [ARGUMENT...]: alice cannot push this. Afterwards the clone is as the server is.
declined() {
	refuses 1 "$1" push_as alice "${@:2}"
	git -C db reset -q --hard origin/submitted
}

@test "check names every path and its fault" {
	db init
	echo '{"max_profile_bytes": 1000, "max_metadata_bytes": 100}' >db/policy.json
	by_hand p-1/b 1 < <(profile f)
	commit
	run -0 db check
	[ -z "$output" ]
	cp -r "db/$PLACE" db/p-1/b/not-a-uuid
	profile f | by_hand unversioned/b 1
	profile f | by_hand p-1/b 2 '{"weight": 1,}'
	profile f | by_hand p-1/b 3 '{"weight": 4.5}'
	profile f | by_hand p-1/b 4 '{"weight": 1, "weight": 9}'
	profile f{1..200} | by_hand p-1/b 5
	profile f | by_hand p-1/b 6 "{\"note\": \"$(seq -s x 100)\"}"
	printf 'f:1:1\n\033[2J\n' | by_hand p-1/b 7
	by_hand p-1/b 8 </dev/null
	ln -sf ../../../policy.json "db/$PLACE/by-hand.profdata"
	chmod +x "db/$PLACE/metadata.json"
	by_hand p-1/b 9 < <(profile f)
	mv "db/$PLACE/metadata.json" "db/$PLACE/metadata.json "
	profile g >"db/$PLACE/second.profdata"
	echo stray >db/Makefile
	commit
	refuses 1 '14 faults found' db check
	says 'p-1/b/not-a-uuid: the directory' '1: the package is not named as PACKAGE-VERSION' \
		'2/metadata.json:1: not valid JSON' '3/metadata.json: weight 4.5 is above' \
		'4/metadata.json:1: not valid JSON: duplicate' '5/by-hand.profdata: 2092 bytes is larger' \
		'6/metadata.json: 304 bytes is larger' '7/by-hand.profdata:2: expected' '\x1b[2J' \
		'8/by-hand.profdata: a symbolic link' '8/metadata.json: an executable' \
		'9: metadata.json is missing' '9/metadata.json : a submission holds only' \
		'9/second.profdata: a submission holds only one' 'Makefile: outside the layout'
}

@test "check of a range reads only what the range touched" {
	db init
	echo bad | by_hand p-1/b 1
	commit
	by_hand p-1/b 2 < <(profile f)
	commit
	db check submitted~..submitted
	refuses 1 '1 fault found' db check submitted~2..
	git -C db rm -q "$PLACE/metadata.json"
	profile f | by_hand 'p-1/"quoted' 3
	commit
	refuses 1 '2 faults found' db check submitted~..submitted
	says '2: metadata.json is missing' 'double quotes'
	refuses 1 'no such commit' db check -- --output=x
}

@test "check covers the consensus branch, as does the hook" {
	serve
	echo '{"max_consensus_functions": 3, "max_consensus_edges": 1, "max_consensus_bytes": 2000}' >db/policy.json
	profile f g h | by_hand p-1/b 1
	commit
	db consensus
	# What is stored answers to the policy that it was built under.
	sed -i 's/: 3,/: 2,/' db/policy.json
	commit
	run -0 db check
	[ -z "$output" ]
	git -C db revert --no-edit HEAD
	push_as boss submitted consensus
	git -C db checkout -q consensus
	profile forged >db/p-1/b/consensus.profdata
	commit
	run --separate-stderr -0 db check consensus
	says 'edited by hand'
	mkdir -p db/p-1/{cut,many,edges,large,link,deep/er} db/unversioned/b
	git -C db show consensus~:p-1/b/consensus.profdata | sed '$d' >db/p-1/cut/consensus.profdata
	profile a b c d >db/p-1/many/consensus.profdata
	printf 'f:1:1\n 0: 1 g:1 h:1\n' >db/p-1/edges/consensus.profdata
	profile f{1..300} >db/p-1/large/consensus.profdata
	ln -s ../b/consensus.profdata db/p-1/link
	profile f | tee db/p-1/deep/er/consensus.profdata db/policy.json >db/unversioned/b/consensus.profdata
	echo 'two words' >db/aliases
	commit
	for revision in '' consensus HEAD origin/consensus..consensus; do
		refuses 1 '9 faults found on the consensus branch' db check $revision
	done
	says 'cut short' 'max_consensus_functions of 3' 'max_consensus_edges of 1' 'max_consensus_bytes of 2000' \
		'a symbolic link' 'deep/er: outside' 'policy.json: outside' 'not named as PACKAGE-VERSION' aliases:1:
	db check submitted
	db check origin/consensus
	refuses 1 '9 faults found' push_as boss consensus
	git -C db checkout -q submitted
	echo stray >db/Makefile
	commit
	refuses 1 '1 fault found' db check
	says '9 faults found'
}

@test "the hook lets a submitter only add submissions" {
	serve
	by_hand p-1/b 1 '{"submitter": "alice"}' < <(profile f)
	first=$PLACE
	commit
	push_as alice
	for edit in "profile g >db/$first/by-hand.profdata" "profile g >db/$first/more.profdata" \
		"rm -r db/$first" 'echo {} >db/policy.json' 'echo "* a b" >db/aliases'; do
		eval "$edit"
		commit
		declined 'only maintainers may do more'
	done
	echo bad | by_hand p-1/b 2
	commit
	git -C db revert --no-edit HEAD
	declined 'only maintainers may do more'
	echo bad | by_hand p-1/b 2
	commit
	declined 2/by-hand.profdata:1:
	profile g | by_hand p-1/b 2 '{"submitter": "alice"}'
	commit 2099-01-01
	declined 'dated in the future'
	git -C db commit -q --allow-empty -m Nothing
	declined 'adds no submission'
	git -C db merge -q --allow-unrelated-histories --no-edit origin/consensus
	declined 'only maintainers may merge'
	declined 'delete or rewrite' +HEAD~:submitted
	declined 'delete or rewrite' :submitted
	declined 'refs/heads/consensus: only maintainers' +HEAD:consensus
	declined 'refs/tags/v1: only maintainers' HEAD:refs/tags/v1
}

@test "the hook refuses empty directories, and trees that stand for a billion paths" {
	serve
	tree=$(git -C db mktree </dev/null)
	top=$(printf '040000 tree %s\tp-1\n' "$tree" | git -C db mktree)
	declined 'p-1: an empty directory' "$(git -C db commit-tree -p HEAD -m Hollow "$top"):submitted"
	for _ in {1..9}; do tree=$(printf "040000 tree $tree\tp-%d\n" {0..9} | git -C db mktree); done
	declined max_push_submissions "$(git -C db commit-tree -p HEAD -m Deep "$tree"):submitted"
}

@test "identity comes from the server, never from git's author or the metadata" {
	serve
	echo '{"max_weight": 9}' >db/policy.json
	GIT_AUTHOR_NAME=boss GIT_COMMITTER_NAME=boss GIT_AUTHOR_EMAIL=boss commit
	refuses 1 'only maintainers' push_as alice
	refuses 1 'only maintainers' push_as ''
	git -C server.git config profiledb.userVariable SERVER_USER
	refuses 1 'only maintainers' push_as boss
	SERVER_USER=boss push_as ''
	git -C server.git config --unset profiledb.userVariable
	profile f >f
	PROFILEDB_USER=alice refuses 1 'needs "submitter": "alice"' db submit --as p-1/b --push origin f
	PROFILEDB_USER=alice refuses 1 'needs "submitter": "alice"' db submit --as p-1/b --push origin --submitter bob f
	refuses 1 'does not know who you are' db submit --as p-1/b --push origin --submitter bob f
	REMOTE_USER=alice db submit --as p-1/b --push origin --submitter alice f
	profile g | db submit --as p-1/b --push origin
	[ "$(profiledb -C server.git list | cut -f 4 | sort | xargs)" = '- alice' ]
}

@test "maintainers may do more, but not break the layout" {
	serve
	echo '{"max_weight": -1}' >db/policy.json
	commit
	refuses 1 'policy.json: max_weight must be' push_as boss
	git -C db rm -q policy.json
	profile f | by_hand p-1/b 1 '{"submitter": "mailed"}'
	commit
	push_as boss
	db consensus
	push_as boss consensus
	[ "$(tips server.git)" = "$(tips)" ]
}

@test "six pushes at once all land" {
	profiledb -C server.git init --bare
	git clone -q server.git db
	for n in {1..6}; do
		# Half share a clone, and half have none.
		if ((n % 2)); then where=db; else where=.; fi
		profile "f$n" | profiledb -C $where submit --as p-1/b --push server.git >"$n.out" &
	done
	wait
	sort ./*.out | holds <(profiledb -C server.git list | cut -f 1)
	[ "$(git -C server.git rev-list --count submitted)" -eq 7 ]
}

@test "a push is tried again when another came first, and fails plainly otherwise" {
	profiledb -C server.git init --bare
	profile f >f
	profile g >g
	no_waiting
	with_git 'case $* in *push*) ! mkdir raced 2>/dev/null || profiledb -C server.git submit --as p-1/b g; esac' \
		profiledb submit --as p-1/b --push server.git f
	[ "$(profiledb -C server.git list | wc -l)" -eq 2 ]
	refuses 1 'exact duplicate' profiledb submit --as p-1/b --push server.git f
	refuses 3 'cannot fetch' profiledb submit --as p-1/b --push "$PWD/absent.git" f
	refuses 3 'cannot fetch' profiledb submit --as p-1/b --push '--upload-pack=touch ran' f
	[ ! -e ran ]
	profiledb -C checkout init
	refuses 3 'use --patch or --bundle' with_git : profiledb submit --as p-1/b --push checkout f
}

@test "a push overwrites no local branch, whatever the remote is set to fetch" {
	profiledb -C server.git init --bare
	git clone -q --mirror server.git db
	profile unsent | db submit --as p-1/b
	before=$(tips)
	profile f | db submit --as p-1/b --push origin --dry-run
	[ "$(tips)" = "$before" ]
}

@test "expire goes by the commit that added, and keeps each binary's newest" {
	db init
	echo '{"max_age_days": 100, "keep_newest": 2}' >db/policy.json
	profile f | by_hand p-1/rare 1
	for n in 1 2 3 4; do
		profile "f$n" | by_hand p-1/b $((5 - n))
		commit "2024-0$n-29"
	done
	profile f5 | by_hand p-1/b 5 '{"weight": 0}'
	profile f1 | by_hand p-1/b 4 '{"weight": 2}'
	commit 2024-05-29
	expired() { db expire "$@" | sed 's/47db.*0//' | xargs; }
	before=$(tips)
	[ "$(expired --dry-run --now 2024-05-08T12:00:00Z)" = '' ]
	[ "$(expired --dry-run --now 2024-05-08T12:00:01Z)" = p-1/b/4 ]
	[ "$(expired --dry-run --now "@$(date -u -d 2024-06-09 +%s)")" = 'p-1/b/3 p-1/b/4' ]
	[ "$(tips)" = "$before" ]
	[ "$(expired --now 2030-01-01)" = 'p-1/b/3 p-1/b/4 p-1/b/5' ]
	[ "$(git -C db log -1 --format='%P %s')" = "${before%%$'\n'*} Expire 3 submissions older than 100 days" ]
	[ "$(db list | wc -l)/$(git -C db status --porcelain)/$(expired --now 2030-01-01)" = 3// ]
	for date in tomorrow 2025-02-29 2025-01-01T24:00:00 20250101 @; do refuses 2 YYYY-MM-DD db expire --now $date; done
	git clone -q --depth 1 "file://$PWD/db" shallow
	refuses 1 --unshallow profiledb -C shallow expire
}

@test "dist writes the same snapshot from any clone" {
	db init
	refuses 1 'no consensus yet' db dist
	db submit "$DATA/packaged.profdata"
	GIT_COMMITTER_DATE=2031-03-04T23:30:00Z db consensus
	name=profiledb-data-2031.03.04
	[ "$(db dist -o one)" = "one/$name.tar.gz" ]
	git clone -q db clone
	git -C clone config tar.umask 077
	echo '* text eol=crlf' >clone/.git/info/attributes
	(umask 077 && TZ=XYZ-9 GIT_AUTHOR_NAME=Other profiledb -C clone dist -o two)
	diff -r one two
	(cd one && sha256sum -c $name.tar.gz.sha256)
	tar -xzf one/$name.tar.gz
	[ "$(cat $name/version)" = 2031.03.04 ]
	grep -q CC0 $name/LICENSE
	consensus_of binutils-2.40/ld.bfd | holds $name/binutils-2.40/ld.bfd/consensus.profdata
	echo 'Our terms' >db/LICENSE
	commit
	GIT_COMMITTER_DATE=2031-03-04T23:40:00Z db consensus
	[ "$(tar -xzOf "$(db dist)" $name.2/LICENSE)" = 'Our terms' ]
}

@test "a database of format 1 still opens, and its consensus keeps every function and fact" {
	git init -q --bare db
	git -C db fast-import --quiet <"$DATA/format-1.stream"
	stored=$(git -C db rev-parse consensus)
	db check
	[ "$(db list | wc -l)" -eq 4 ]
	db consensus --all
	# Costs, and so the sequence, follow the evidence, for which these profiles have no key.
	facts() {
		git -C db grep -v '^ ' "$1" | cut -d : -f 2,3 | sort
	}
	facts consensus | holds <(facts "$stored")
	profile f | db submit --as p-1/b
	db consensus
	db dist
}

@test "the operator's manual works as written" {
	need parallel
	cp "$DATA/packaged.profdata" app.profdata
	awk -f "$ROOT/t/programs/examples.awk" "$ROOT/man/profiledb-server.7" >steps
	printf '[safe]\nbareRepository = explicit\n' >settings
	GIT_CONFIG_GLOBAL=$PWD/settings HOME=$PWD bash -e -o pipefail steps
	[ "$(profiledb -C public.git list | cut -f 2,4)" = $'0.5\talice\n2\tbob' ]
	tar -tzf snapshots/*.tar.gz | grep app-1.0/app/consensus.profdata
	[ "$(tips work.git)" = "$(tips public.git)" ]

	# ssh runs a key's forced command like this.
	printf '#!/bin/sh\nSSH_ORIGINAL_COMMAND=$2 exec "%s" bob "%s"\n' "$SERVER/profiledb-ssh" "$PWD/public.git" >ssh
	chmod +x ssh
	profile f | GIT_SSH=$PWD/ssh GIT_SSH_VARIANT=simple profiledb submit --as p-1/b --submitter bob --push host:any
	refuses 1 'git push only' ./ssh host 'touch ran'

	git -C public.git config receive.maxInputSize 1
	refuses 3 'cannot push consensus' "$SERVER/profiledb-update" work.git snapshots
	PROFILEDB_USER=cron run -0 "$SERVER/profiledb-update" work.git snapshots
	[ -z "$output" ]
	files consensus public.git | grep p-1/b/consensus.profdata
	refuses 1 'not a bare clone' "$SERVER/profiledb-update" admin snapshots

	# As a mailed patch might.
	git -C admin rm -q policy.json
	git -C admin commit -q -m 'Add a profile'
	refuses 1 'policy.json: only maintainers' profiledb -C admin check --pre-receive \
		<<<'origin/submitted submitted refs/heads/submitted'
}

@test "the update expires, even when a submitter pushes at the same moment" {
	db init
	echo '{"keep_newest": 0}' >db/policy.json
	profile old | by_hand p-1/old 1
	commit 2001-01-01
	git clone -q --bare db server.git
	git clone -q --bare server.git work.git
	profile new >new
	with_git 'case $* in *push*) ! mkdir raced 2>/dev/null || profiledb -C server.git submit --as p-1/new new; esac' \
		"$SERVER/profiledb-update" work.git snapshots
	[ "$(files consensus server.git)" = p-1/new/consensus.profdata ]
}

@test "the update publishes a consensus though it cannot expire, and names a fault only once" {
	db init
	echo '{"keep_newest": 0}' >db/policy.json
	profile old | by_hand p-1/old 1
	commit 2001-01-01
	profile new | by_hand p-1/new 1
	profile bad | by_hand p-1/new 2 '{'
	commit
	git clone -q --bare db server.git
	git clone -q --bare server.git work.git
	refuses 3 'cannot push submitted' with_git 'case $* in *push*submitted) exit 1; esac' \
		"$SERVER/profiledb-update" work.git snapshots
	says '2: skipped'
	tar -tzf snapshots/*.tar.gz | grep p-1/new/consensus.profdata
	run -0 "$SERVER/profiledb-update" work.git snapshots
	[ -z "$output" ]
}
