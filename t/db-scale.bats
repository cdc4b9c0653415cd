# What keeps contributing cheap in a large database: partial fetches, the queue and the hook's bounds.
# shellcheck disable=SC2016,SC2119,SC2120,SC2154
load helper
load database

# send FUNCTION [OPTION...]: pushes a profile without a clone, and without waiting between tries.
send() {
	no_waiting
	profile "$1" | PATH=$PWD/shim:$PATH profiledb submit --as p-1/b --push "${REMOTE:-server.git}" "${@:2}"
}

# ssh_runs SCRIPT: in place of the connection to any host, whose command is in $2.
ssh_runs() {
	printf '#!/bin/sh\necho >>"%s/connections"\ncd "%s"\n%s\n' "$PWD" "$PWD" "$1" >ssh
	chmod +x ssh
	: >connections
	export GIT_SSH=$PWD/ssh GIT_SSH_VARIANT=simple REMOTE=host:server.git
}

serve_queue() {
	profiledb -C server.git init --bare
	cp "$SERVER"/{pre,proc}-receive server.git/hooks
	git -C server.git config receive.procReceiveRefs refs/for/submitted
	git -C server.git symbolic-ref refs/profiledb/queue refs/heads/submitted
}

@test "work on one package reads no other, and makes the trees that git would" {
	db init
	for name in p-1/b p-1/b.c p-1/b0 p-1.1/b $'q-1/"odd\t\303\251' other-1/b; do
		by_hand "$name" $((++n)) < <(profile f)
	done
	commit
	db consensus 2>/dev/null
	other=$(git -C db rev-parse submitted:other-1 | sed 's|..|db/.git/objects/&/|')
	git -C db checkout -q --detach
	mv "$other" hidden
	profile g | db submit --as p-1/b-
	db consensus
	[ "$(db list p-1 | wc -l)" -eq 4 ]
	db status p
	mv hidden "$other"
	git -C db fsck --strict --no-dangling
	echo '{"keep_newest": 0}' >db/policy.json
	git -C db checkout -q submitted
	commit
	db expire --now 2999-01-01
	[ "$(git -C db ls-tree --name-only submitted)" = policy.json ]
}

# bats test_tags=plain
@test "work in a sparse checkout reads no other package either" {
	db init
	profile f | db submit --as p-1/b
	profile f | db submit --as other-1/b
	db consensus
	git -C db sparse-checkout set --cone --sparse-index p-1
	export GIT_TRACE2_PERF=$PWD/trace
	profile g | db submit --as p-1/b
	db consensus
	db status p
	grep -q diff-tree trace
	[ "$(grep -c ensure_full_index trace)" -eq 0 ]
	[ "$(find db/p-1 -name '*.profdata' | wc -l)" -eq 2 ]
	[ -z "$(git -C db status --porcelain)" ]
}

# bats test_tags=plain
@test "a push without a clone fetches little, or says that it fetches everything" {
	db init
	echo '{"max_profile_graph": 1}' >db/policy.json
	head -c 30000 /dev/urandom | by_hand p-1/b 1
	commit
	git clone -q --bare db server.git
	export GIT_TRACE_PACKFILE=$PWD/received
	ssh_runs "SSH_ORIGINAL_COMMAND=\$2 GIT_TRACE_PACKFILE= exec '$SERVER/profiledb-ssh' '' server.git"
	send f
	refuses 1 'exact duplicate' send f --dry-run
	refuses 1 'max_profile_graph of 1' send $'g:1:1\nh'
	[ "$(wc -c <received)" -lt 10000 ]
	ssh_runs 'GIT_TRACE_PACKFILE= eval "git ${2#git-}"'
	run --separate-stderr -0 send g
	says 'filtering not recognized'
	git -C server.git config uploadpack.allowFilter true
	run --separate-stderr -0 send h
	says 'refuses a partial fetch'
	[ "$(wc -c <received)" -gt 60000 ]
	[ "$(files submitted server.git | wc -l)" -eq 9 ]
}

# bats test_tags=plain
@test "a dropped connection is tried again, a refused one a few times, and a bad key never" {
	serve_queue
	ssh_runs '[ $(($(wc -l <connections) % 2)) -eq 1 ] || eval "exec git ${2#git-}"
		echo "kex_exchange_identification: read: Connection reset by peer" >&2'
	send f
	[ "$(git -C server.git rev-list --count submitted)" -eq 2 ]
	ssh_runs 'echo "ssh: connect to host host port 22: Connection refused" >&2'
	refuses 3 'Connection refused' send g
	[ "$(wc -l <connections)" -eq 6 ]
	ssh_runs 'echo "Permission denied (publickey)." >&2'
	refuses 3 'Permission denied' send g
	[ "$(wc -l <connections)" -eq 1 ]
}

# bats test_tags=plain
@test "pushes to a queue never race, and one that is repeated counts once" {
	serve_queue
	no_waiting
	twice='case $* in *" push "*) echo >>pushes; "$REAL_GIT" "$@" >/dev/null; esac'
	with_git "$twice" eval 'for n in 1 2 3 4; do send "f$n" >"$n.out" & done'
	wait
	sort ./*.out | holds <(profiledb -C server.git list | cut -f 1)
	[ "$(wc -l <pushes) $(git -C server.git rev-list --count submitted)" = '4 5' ]
	[ -z "$(git -C server.git for-each-ref refs/for)" ]
	rm shim/git
	# As in a mirror, which has the sign alone.
	git -C server.git config --unset receive.procReceiveRefs
	send g
	rm server.git/hooks/pre-receive
	send h
	[ "$(git -C server.git rev-list --count submitted)" -eq 7 ]
}

# bats test_tags=plain
@test "the queue takes only new submissions, by the rules for submitters" {
	serve_queue
	refuses 1 'does not know who you are' send f --submitter bob
	git clone -q server.git db
	queue() { git -C db add -A && git -C db push -q origin "$(git -C db commit-tree -m Add "$@" "$(git -C db write-tree)"):refs/for/submitted"; }
	by_hand p-1/b 1 < <(profile f)
	refuses 1 'without a parent' queue -p HEAD
	queue
	profile g | by_hand p-1/b 1
	refuses 1 'another submission has this path' queue
	echo {} >db/policy.json
	refuses 1 'policy.json: only maintainers' queue
	[ "$(git -C server.git rev-list --count submitted)" -eq 2 ]
}

@test "the hook bounds a push by its bytes, trees, commits and references, and reads a blob once" {
	db init
	echo '{"max_push_submissions": 3}' >db/policy.json
	commit
	base=$(git -C db rev-parse HEAD)
	hook() { printf "$base %s refs/heads/submitted\n" "$@" | db check --pre-receive; }
	for n in 1 2 3; do echo 'no profile' | by_hand "p-$n/b" 1; done
	commit
	refuses 1 '1 fault found' hook HEAD
	git -C db config profiledb.maxPushBytes 40
	refuses 1 'profiledb.maxPushBytes, 40' hook HEAD
	refuses 1 'more than one reference' hook "$base" HEAD
	tree=$(printf '040000 tree %s\t%040000d\n' "$(git -C db rev-parse HEAD:p-1)" 1 | git -C db mktree)
	refuses 1 'more files than' hook "$(git -C db commit-tree -p "$base" -m Long "$tree")"
	for n in 1 2 3; do git -C db commit -q --allow-empty -m More; done
	refuses 1 'more commits than' hook HEAD
}
