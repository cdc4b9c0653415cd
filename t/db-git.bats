# profiledb and prof-ld with git as people have it set up.
# bats file_tags=plain
# shellcheck disable=SC2016,SC2154
load helper
load database

# setting KEY VALUE: the user's own.
setting() {
	export GIT_CONFIG_GLOBAL=$PWD/gitconfig
	git config --global "$@"
}

# From the first submission to a link, with every command, a server, a clone and the daily job.
whole_cycle() {
	profiledb -C server.git init --bare
	cp "$SERVER/pre-receive" server.git/hooks
	git --git-dir=server.git config profiledb.maintainer cron
	profile f | profiledb -C server.git submit --as p-1/b
	profile g | profiledb submit --as p-1/b --push "file://$PWD/server.git"
	git clone -q server.git db
	profile h | profiledb submit --as p-1/b --patch h.patch
	profile i | db submit --as p-1/b --bundle i.bundle
	git -C db am -q ../h.patch
	git -C db fetch -q ../i.bundle submitted
	git -C db cherry-pick FETCH_HEAD
	git -C db push -q
	profile j | db submit --as p-1/b --push origin
	profile k | db submit --as p-1/b
	db consensus
	[ -z "$(git -C db status --porcelain)" ]
	git clone -q --bare server.git work.git
	PROFILEDB_USER=cron "$SERVER/profiledb-update" work.git snapshots
	tar -xzf snapshots/*.tar.gz
	[ "$(prof-order profiledb-data-*/p-1/b/consensus.profdata | sort | xargs)" = 'f g h i j' ]
	profiledb -C server.git check
	[ "$(profiledb -C server.git list | wc -l)" -eq 5 ]
	for database in server.git db; do
		[ "$(prof-ld --profiledb=$database --profile=p-1 --lookup b)" = p-1/b ]
	done
	[ "$(profiledb -C server.git expire --now 2999-01-01 | wc -l)" -eq 2 ]
}

@test "safe.bareRepository=explicit stops only a database that was not named" {
	setting safe.bareRepository explicit
	whole_cycle
	cd server.git
	git rev-parse 2>/dev/null && lack 'git is older than 2.38'
	refuses 1 'naming it with -C' profiledb list
	profiledb -C . list
	GIT_DIR=. profiledb list
}

@test "naming a database does not get round git's check of its owner" {
	db init --bare
	GIT_TEST_ASSUME_DIFFERENT_OWNER=1 refuses 1 'git does not open this repository' db list
	says safe.directory
}

@test "everything works with SHA-256" {
	GIT_DEFAULT_HASH=sha256 whole_cycle
	[ "$(git -C db rev-parse --show-object-format)" = sha256 ]
}

@test "everything works with reftable, SHA-256 and explicit bare repositories together" {
	use_new_git
	setting safe.bareRepository explicit
	GIT_DEFAULT_HASH=sha256 GIT_DEFAULT_REF_FORMAT=reftable whole_cycle
	[ -d db/.git/reftable ]
	: >db/.git/reftable/tables.list.lock
	refuses 3 "$PWD/db/.git/reftable/tables.list.lock is in the way" db submit --as p-1/b <(profile l)
}

@test "a repository that git cannot read is not called something else" {
	db init --bare
	git -C db config core.repositoryFormatVersion 1
	git -C db config extensions.ofTheFuture true
	refuses 1 'git does not open this repository' db list
	says ofthefuture
	refuses 1 'git cannot open the repository' prof-ld --profiledb=db --profile=p-1 --lookup b
}

@test "a push works between any two object formats, with a database at hand or without" {
	for theirs in sha1 sha256; do
		GIT_DEFAULT_HASH=$theirs profiledb -C $theirs.git init --bare
		for ours in sha1 sha256; do
			rm -rf db
			GIT_DEFAULT_HASH=$ours db init
			git -C db remote add central ../$theirs.git
			git -C db config profiledb.submitter alice
			before=$(tips)
			profile "near_$ours" | db submit --as p-1/b --push central
			profile "far_$ours" | GIT_DEFAULT_HASH=$ours profiledb submit --as p-1/b --push $theirs.git
			[ "$(tips)" = "$before" ]
		done
		[ "$(profiledb -C $theirs.git list | cut -f 4 | sort | xargs)" = '- - alice alice' ]
	done
}

# pushing SCRIPT: submits f to server.git, with the script in place of each push, and no waiting.
pushing() {
	no_waiting
	: >pushes
	with_git "case \$* in *' push '*) echo >>pushes; $1; exit; esac" \
		profiledb submit --as p-1/b --push server.git <(profile f)
}

# outlasts_lock FILE: the server's lock is held during two pushes, and git's messages are lost.
outlasts_lock() {
	profiledb -C server.git init --bare
	: >"server.git/$1"
	pushing '[ "$(wc -l <pushes)" -lt 3 ] || rm server.git/'"$1"'; "$REAL_GIT" "$@" 2>/dev/null'
	[ "$(wc -l <pushes) $(profiledb -C server.git list | wc -l)" = '3 1' ]
}

@test "a push outlasts a lock on the server" {
	outlasts_lock refs/heads/submitted.lock
}

@test "a push outlasts a lock on a server with reftable" {
	use_new_git
	GIT_DEFAULT_REF_FORMAT=reftable outlasts_lock reftable/tables.list.lock
}

@test "what git and hooks print has no say in a retry" {
	profiledb -C server.git init --bare
	printf '#!/bin/sh\necho cannot lock ref: submitted.lock\nexit 1\n' >server.git/hooks/pre-receive
	chmod +x server.git/hooks/pre-receive
	refuses 1 'refused the push' pushing '"$REAL_GIT" "$@" 2>&1 >report | grep remote: >&2; cat report; false'
	says 'remote: cannot lock ref'
	[ "$(wc -l <pushes)" -eq 1 ]
	rm server.git/hooks/pre-receive
	refuses 3 'cannot push' pushing 'echo submitted.lock: hook declined >&2; false'
	[ "$(wc -l <pushes)" -eq 1 ]
	: >server.git/refs/heads/submitted.lock
	refuses 3 'cannot push' pushing '"$REAL_GIT" "$@"'
	[ "$(wc -l <pushes)" -eq 5 ]
	rm server.git/refs/heads/submitted.lock
	profile g >rival
	pushing 'echo hook declined >&2; profiledb -C server.git submit --as p-1/b rival >&2; "$REAL_GIT" "$@"'
	[ "$(wc -l <pushes) $(profiledb -C server.git list | wc -l)" = '2 2' ]
}

@test "a push whose answer was lost counts, though another has followed it" {
	profiledb -C server.git init --bare
	profile g >rival
	pushing '"$REAL_GIT" "$@" >/dev/null; profiledb -C server.git submit --as p-1/b rival >&2; false'
	[ "$(wc -l <pushes) $(profiledb -C server.git list | wc -l)" = '1 2' ]
}

GIT_NAMES=(gitmod~1 GITATT~4 'gitign~2 .' mailma~1:x gi7eba~9 gi7d2~10 GI250A~1 maba30~1 g~100000 '~1000000'
	$'\xe2\x80\x8c.git' $'\xe2\x80\x8f\xef\xbb\xbf.GitModules' $'\xe2\x80\xaa.gitattributes' $'\xe2\x81\xaf.mailmap')
WINDOWS_NAMES=(aux CON nul.so.1 'prn .x' com1 LPT0 'conin$' 'CONOUT$.a' b. a:b '*' 'a?' 'a|b' '<a' 'a>')

@test "submit refuses every name that git reserves, and none that is only like one" {
	db init --bare
	profile f >one
	for name in "${GIT_NAMES[@]}" "${WINDOWS_NAMES[@]}" .git .gitmodules git~1 'a\.git'; do
		refuses 1 'cannot be stored as' db submit --as "p-1/$name" one
	done
	refuses 1 'a device on Windows' db submit --as aux.js-1/b one
	refuses 1 'end in a dot' db submit --as p-1./b one
	for name in gitmod~5 gitmod~1x gitmo~10 gi7eba~0 gi7eb~1 gitk auxv conf com0 com10 lpt a.nul $'a\xe2\x80\x8db'; do
		prof-meta --set "binary=$name" --set profiler=aux one
	done >stream
	db submit --as aux-1 stream
	[ "$(files submitted | grep -c /profile.profdata)" -eq 13 ]
	run -0 db check
	[ -z "$output" ]
}

@test "reserved names cannot be pushed, but a database that has them is still read" {
	profiledb -C server.git init --bare
	git clone -q server.git db
	for name in "${WINDOWS_NAMES[@]}"; do profile f | by_hand "p-1/$name" 1; done
	by_hand p-1/b 1 < <(profile f)
	mv "db/$PLACE/"{by-hand,nul}.profdata
	commit
	run --separate-stderr -0 db check
	[ "$(grep -c 'warning: git reserves' <<<"$stderr")" -eq 16 ]
	for name in "${GIT_NAMES[@]}"; do profile f | by_hand "p-1/$name" 1; done
	commit
	refuses 1 '14 faults found' db check
	cp "$SERVER/pre-receive" server.git/hooks
	refuses 1 '30 faults found' git -C db push -q

	git -C server.git fetch -q ../db submitted:submitted
	git -C server.git config profiledb.maintainer cron
	git clone -q --bare server.git work.git
	setting core.protectHFS true
	profile g | profiledb submit --as p-1/b --push server.git
	PROFILEDB_USER=cron "$SERVER/profiledb-update" work.git snapshots
	[ "$(profiledb -C server.git list | cut -f 2 | grep -cx 1)" -eq 31 ]
	[ "$(files consensus server.git | wc -l)" -eq 30 ]
	prof-ld --profiledb=server.git --profile=p-1 --lookup aux
}
