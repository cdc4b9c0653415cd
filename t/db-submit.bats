# profiledb init, submit and list.
# shellcheck disable=SC2016,SC2154
load helper
load database

@test "init makes two unrelated branches, bare or not, and may be repeated" {
	for kind in '' --bare; do
		rm -rf db
		db init $kind
		before=$(tips)
		db init $kind
		[ "$(tips)" = "$before" ]
		run -1 git -C db merge-base submitted consensus
		[ "$(git -C db symbolic-ref --short HEAD)" = submitted ]
	done
	[ "$(git -C db rev-parse --is-bare-repository)" = true ]
}

@test "a project's own repository is not taken for a database" {
	git init -q -b main .
	git commit -q --allow-empty -m First
	refuses 1 "no branch 'submitted'" profiledb submit --as p-1/b "$DATA/autofdo.profdata"
	db init
	[ -d db/.git ]
	[ "$(git branch)" = '* main' ]
	refuses 1 'profiledb init' profiledb -C nowhere list
}

@test "bad usage is status 2, and help and version work" {
	profiledb --help | grep '^usage: profiledb'
	profiledb submit --help | grep -e --dry-run
	profiledb --version | grep '^profiledb (profiledb) [0-9]'
	refuses 2 'no command' profiledb
	refuses 2 'unknown command frob' profiledb frob
	refuses 2 'unknown option --frob' profiledb list --frob
	refuses 2 '--as needs an argument' profiledb submit --as
	refuses 2 '--dry-run takes no argument' profiledb submit --dry-run=no
	refuses 2 'exclude each other' profiledb submit --push a --patch b
	refuses 2 "from 1 to 999, not '0'" profiledb consensus -j0
	refuses 2 'one operand too many' profiledb dist x
}

@test "submit names the path from the header, which becomes metadata.json" {
	db init
	place=$(db submit "$DATA/packaged.profdata")
	[[ $place =~ ^binutils-2.40/ld.bfd/[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}$ ]]
	prof-meta --json "$DATA/packaged.profdata" | holds "db/$place/metadata.json"
	body "$DATA/packaged.profdata" | holds <(body "db/$place/perf.profdata")
	llvm_reads "db/$place/perf.profdata"
	[ -z "$(git -C db status --porcelain)" ]
	[[ $(db submit --as gdb-13 "$DATA/packaged.profdata") == gdb-13/ld.bfd/* ]]
	refuses 1 'give --as PACKAGE-VERSION/BINARY' db submit "$DATA/autofdo.profdata"
	refuses 1 'names no binary; give --as p-1/BINARY' db submit --as p-1 "$DATA/autofdo.profdata"
}

@test "a version loses its epoch, revision and marks of repacking" {
	for version in 2.40-2 1:1.2.13.dfsg-1 3.1+dfsg1-4+b1 5.0~ds-1 1.2-rc1-3 2.0+really1.9-1 \
		9.6-5.fc42 12.2~rc1 7.dsl-1 3+really2+really1-1; do
		profile f | prof-meta --set binary=b --set "packaging={\"name\":\"p\",\"version\":\"$version\"}"
	done >stream
	db init --bare
	db submit <stream | cut -d / -f 1 | holds <(printf 'p-%s\n' 2.40 1.2.13 3.1 5.0 1.2_rc1 1.9 9.6 12.2~rc1 7.dsl 1)
	# A spec file asks for its Version as it stands.
	profile f | prof-meta --set binary=b --set 'packaging={"type":"rpm","name":"p","version":"2:5.0~ds1-3.fc42"}' >rpm
	[[ $(db submit rpm) == p-5.0~ds1/b/* ]]
}

@test "files, compressed input and directories go in as one commit" {
	mkdir modules
	profile f | prof-meta --set binary=app >modules/1.profdata
	profile g | prof-meta --set binary=libapp.so >modules/2.profdata
	echo notes >modules/notes
	profile h | prof-meta --set binary=tool | gzip >./-tool.gz
	db init --bare
	db submit modules --as=app-1 -- -tool.gz | cut -d / -f 2 | holds <(printf '%s\n' app libapp.so tool)
	[ "$(git -C db rev-list --count submitted)" -eq 2 ]
	refuses 1 'has no *.profdata' db submit db
}

@test "one bad profile stops them all" {
	db init
	echo '{"max_profile_bytes": 200, "max_metadata_bytes": 100}' >db/policy.json
	commit
	before=$(tips)
	profile f >good
	printf 'f:1:1\n nonsense\n' >bad
	refuses 1 'bad:2:' db submit --as p-1/b good bad
	refuses 1 'absent: cannot open' db submit --as p-1/b good absent
	refuses 1 'empty, not a profile' db submit --as p-1/b </dev/null
	refuses 1 'cut short' db submit --as p-1/b <(head -n -1 "$DATA/packaged.profdata")
	refuses 1 dot2prof db submit --as p-1/b <(echo 'digraph { a -> b }')
	refuses 1 'max_weight of 4' db submit --as p-1/b <(prof-meta --weight 4.001 good)
	refuses 1 'max_profile_bytes of 200' db submit --as p-1/b <(profile f{1..50})
	refuses 1 'max_metadata_bytes of 100' db submit "$DATA/packaged.profdata"
	for name in p/b -p-1/b p-1/.git p-1/GIT~1 p-1/.. p-1/a/b $'p-1/a\nb' $'p-1/a\tb' ../p-1 $'p-1/\xff'; do
		refuses 1 'cannot be stored as' db submit --as "$name" good
	done
	[ "$(tips)" = "$before" ]
}

@test "an exact duplicate is refused, whatever its header and line ends" {
	db init --bare
	place=$(db submit --as p-1/b "$DATA/autofdo.profdata")
	prof-meta --weight 3 "$DATA/autofdo.profdata" | sed 's/$/\r/' >copy
	profile f >new
	refuses 1 "copy: an exact duplicate of $place" db submit --as p-1/b copy
	refuses 1 'new: an exact duplicate of new' db submit --as p-1/b new new
	refuses 1 --skip-duplicates db submit --as p-1/b new copy
	[ "$(db submit --as p-1/b --skip-duplicates new copy | wc -l)" -eq 1 ]
	db submit --as p-2/b copy
	[ "$(db list | wc -l)" -eq 3 ]
}

@test "--keep-uuids stores a profile under its file's name, once" {
	db init --bare
	uuid 7
	profile f >"$UUID.profdata"
	[ "$(db submit --as p-1/b --keep-uuids "$UUID.profdata")" = "p-1/b/$UUID" ]
	profile g | tee "$UUID.profdata" >"x$UUID.profdata"
	refuses 1 "submitted before, as p-1/b/$UUID" db submit --as p-1/b --keep-uuids "$UUID.profdata"
	refuses 1 "x$UUID.profdata: --keep-uuids needs" db submit --as p-1/b --keep-uuids "x$UUID.profdata"
}

@test "a dry run shows all that would be public, and writes nothing" {
	db init --bare
	cp "$DATA/packaged.profdata" secret-name
	before=$(find db -type f | sort)
	db submit --dry-run --submitter alice secret-name >shown
	[ "$(find db -type f | sort)" = "$before" ]
	grep -qF 'Tester <tester@example.org>' shown
	db submit --submitter alice secret-name
	git -C db show --format=%B submitted | sed -n 's/^+\([^+]\)/\1/p' >public
	grep -q '"submitter": "alice"' public
	run -1 grep -vFxf shown public
	run -1 grep secret-name <(git -C db log -p submitted)
}

@test "with no git identity, the login and host names stay private" {
	unset GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL
	db init
	profile f | TZ=XYZ-9 db submit --as p-1/b
	[ "$(git -C db log -1 --format='%an %ae %cn %ce %cd' --date=format:%z)" = \
		'Anonymous anonymous@invalid Anonymous anonymous@invalid +0000' ]
}

@test "local changes survive, and the user's next commit keeps the submission" {
	db init
	echo one >db/README
	commit
	echo staged >db/README
	git -C db add README
	echo edited >db/README
	echo untracked >db/notes
	mkdir db/inside
	place=$(profile f | profiledb -C db/inside submit --as p-1/b)
	git -C db status --porcelain | holds <(printf '%s\n' 'MM README' '?? notes')
	git -C db commit -q -m Mine
	git -C db cat-file -e "submitted:$place/metadata.json"
	[ "$(git -C db show HEAD:README) $(cat db/README)" = 'staged edited' ]
}

@test "a branch stays put when its work tree cannot follow" {
	db init
	echo mine >db/p-1
	before=$(tips)
	refuses 1 'local changes are in the way' db submit --as p-1/b <(profile f)
	[ "$(cat db/p-1)" = mine ]
	rm db/p-1
	GIT_SEQUENCE_EDITOR='echo break >' git -C db rebase -q -i HEAD
	refuses 1 'being rebased' db submit --as p-1/b <(profile f)
	[ "$(tips)" = "$before" ]
}

@test "files that git ignores are not overwritten either" {
	db init
	echo 'p-1*' >db/.git/info/exclude
	echo mine >db/p-1
	refuses 1 'db/p-1 would be overwritten' db submit --as p-1/b <(profile f)
	[ "$(cat db/p-1)" = mine ]
	rm db/p-1
	profile f | db submit --as p-1/b
	git -C db checkout -q consensus
	mkdir -p db/p-1/b
	echo mine >db/p-1/b/consensus.profdata
	refuses 1 'consensus.profdata would be overwritten' db consensus
	mv db/p-1/b/consensus.profdata db/p-1/b/notes
	db consensus
	[ "$(cat db/p-1/b/notes)" = mine ]
}

@test "a work tree that was moved, or is one of two, is not left behind its branch" {
	db init --bare
	git -C db worktree add -q ../work submitted
	before=$(tips)
	mv work moved
	refuses 1 'git worktree repair' profiledb -C moved submit --as p-1/b <(profile f)
	git -C moved worktree repair
	git -C db worktree add -q --force ../second submitted
	refuses 1 'checked out in both' db submit --as p-1/b <(profile f)
	[ "$(tips)" = "$before" ]
}

@test "a checkout with its git directory elsewhere follows, as does one with no commit yet" {
	git init -q --separate-git-dir elsewhere db
	db init
	place=$(profile f | db submit --as p-1/b)
	[ -f "db/$place/metadata.json" ]
	git -C db branch -q -D consensus
	git -C db switch -q --orphan consensus
	db consensus
	[ -f db/p-1/b/consensus.profdata ]
	[ -z "$(git -C db status --porcelain)" ]
}

@test "twenty at once all land, in a checkout" {
	db init
	for n in {1..20}; do profile "f$n" | db submit --as p-1/b >"$n.out" & done
	wait
	sort ./*.out | holds <(db list | cut -f 1)
	[ "$(db list | wc -l)" -eq 20 ]
	[ -z "$(git -C db status --porcelain)" ]
}

@test "odd names work throughout, and nothing in them is run" {
	db init
	names=('libstdc++-12.2~rc1/[' 'p-1/--help' 'p-1/[a-z]' 'p-1/$(touch ran) `touch ran`;x' 'p-1/a=b' "p-1/l'été" 'p-1/!(x)' p-1/x)
	for name in "${names[@]}"; do
		profile f | prof-meta --set 'architecture=$(touch ran)' | db submit --as "$name"
	done
	db check submitted~3..submitted
	db consensus
	profile g | db submit --as 'p-1/[a-z]'
	db consensus
	[ "$(git -C db log -1 --format=%s consensus)" = 'Consensus: update p-1/[a-z]' ]
	printf '%s/consensus.profdata\n' "${names[@]}" | sort | holds <(files consensus | sort)
	tar -tzf "$(db dist)" | grep -F '/libstdc++-12.2~rc1/[/consensus.profdata'
	echo '{"keep_newest": 0}' >db/policy.json
	commit
	[ "$(db expire --now 2999-01-01 | wc -l)" -eq 9 ]
	db consensus
	[ -z "$(files consensus)$(find . -name ran)" ]
}

@test "list gives path, weight, architecture and submitter, and takes patterns" {
	db init
	profile f | by_hand gcc-12-12.2.0/cc1 1 "$(cat "$DATA/metadata.json")"
	profile f | by_hand gcc-15/cc1 2 '{"weight": 0.1, "submitter": "e\u001b[2Jve\tx"}'
	profile f | by_hand gcc-15/lto1 3
	commit
	db list | sed 's/47db[^\t]*/U/' | holds <(printf '%s\t%s\t%s\t%s\n' gcc-12-12.2.0/cc1/U 4 x86_64 - \
		gcc-15/cc1/U 0.1 - 'e\x1b[2Jve x' gcc-15/lto1/U 1 - -)
	[ "$(db list gcc | wc -l) $(db list gcc/cc1 gcc-12 | wc -l) $(db list gcc-15/lto1/ | wc -l)" = '2 2 1' ]
	refuses 1 'no submission matches gc' db list gc
	run -3 bash -c 'profiledb -C db list >/dev/full'
}

@test "a patch or a bundle carries a submission, and moves no branch" {
	db init
	git clone -q db clone
	profile unsent | profiledb -C clone submit --as p-1/b
	before=$(git -C clone for-each-ref)
	first=$(profile f | profiledb -C clone submit --as p-1/b --bundle f.bundle)
	printf '[format]\ncoverLetter\nuseAutoBase\n[diff]\nnoprefix\n' >settings
	second=$(profile g | GIT_CONFIG_GLOBAL=$PWD/settings profiledb -C clone submit --as p-1/b --patch g.patch)
	[ "$(git -C clone for-each-ref)" = "$before" ]
	profile h | profiledb submit --as p-1/b --patch - >h.patch 2>third
	git -C db am -q ../g.patch ../h.patch
	git -C db fetch -q ../f.bundle submitted
	git -C db cherry-pick FETCH_HEAD
	db check
	printf '%s\n' "$first" "$second" "$(cat third)" | sort | holds <(db list | cut -f 1)
}
