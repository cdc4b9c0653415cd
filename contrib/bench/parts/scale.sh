# What contributing costs in databases of 5,000 and of 500,000 submissions; the hook's work on one
# large file under many paths; 200 volunteers at once, through sshd; and jobs on two hosts, of which
# one dies.
# shellcheck shell=sh source=contrib/bench/common.sh disable=SC2016
. "$HERE/common.sh"
SMALL=50 LARGE=${SCALE_BINARIES:-5000} VOLUNTEERS=${SCALE_VOLUNTEERS:-200}
SUBMIT='submit --as package7-1.0/binary0 new.profdata'
share=$(dirname "$(command -v profiledb)")/../share/profiledb/server
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1

open_queue() {
	git -C "$1.git" symbolic-ref refs/profiledb/queue refs/heads/submitted
}

# serve BINARIES: makes BINARIES.git a server as in the manual, with a consensus, and BINARIES.sparse
# a sparse checkout of it. BINARIES.start keeps the consensus between runs.
serve() {
	mkdir -p "$BENCH/databases"
	"$HERE/synthesise-database" "$BENCH/databases/$1" "$1"
	[ -d "$1.start" ] || git clone -q --bare "$BENCH/databases/$1" "$1.start"
	profiledb -C "$1.start" consensus
	rm -rf "$1.git" "$1.sparse"
	cp -al "$1.start" "$1.git"
	mkdir -p "$1.git/hooks"
	cp "$share/pre-receive" "$share/proc-receive" "$1.git/hooks"
	for setting in receive.fsckObjects=true receive.procReceiveRefs=refs/for/submitted \
		receive.autoGC=false uploadpack.allowFilter=true uploadpack.allowAnySHA1InWant=true; do
		git -C "$1.git" config "${setting%=*}" "${setting#*=}"
	done
	open_queue "$1"
	git clone -q --shared --no-checkout "$1.git" "$1.sparse"
	git -C "$1.sparse" sparse-checkout set --cone --sparse-index package7-1.0
	git -C "$1.sparse" checkout -q submitted
}

# script FILE COMMAND: a script in which $1 is the number of binaries.
script() {
	printf 'printf "main:%%d:1\\n" "$(date +%%s%%N)" >new.profdata\n%s >/dev/null\n' "$2" >"$1"
}

# report LABEL COMMAND [PREPARATION]: in both databases. Memory is that of the largest process.
report() {
	script step "$2"
	script prepare "${3:-:}"
	prof-bench --json --show-errors --cache warm --runs "${SCALE_ROUNDS:-7}" \
		-p "sh prepare $SMALL" -p "sh prepare $LARGE" "sh step $SMALL" "sh step $LARGE" >json ||
		[ $? -eq 1 ]
	jq -r '[.commands[].warm | .cpu_time.median, .peak_rss.median / 1048576] | @tsv' json >figures
	read -r cpu memory large_cpu large_memory <figures
	printf '  %-32s %6.3f and %6.3f s of CPU, %5.1f and %5.1f MiB\n' "$1" "$cpu" "$large_cpu" \
		"$memory" "$large_memory"
}

compare() {
	report "$@"
	target "$1: CPU time, large / small" "$large_cpu / $cpu" '<=' 2
	target "$1: peak RSS, large / small" "$large_memory / $memory" '<=' 2
}

# least_heap BINARIES: the first ulimit -d, in steps of half a MiB, under which the last step works.
least_heap() {
	for kib in $(seq 1024 512 32768); do
		sh prepare "$1"
		! sh -c 'ulimit -d "$1" && exec sh step "$2"' sh "$kib" "$1" 2>/dev/null || break
	done
	echo "$kib"
}

# As compare. The RSS of a git that reads hundreds of objects is mostly the pages of the packs'
# indexes, which are shared page cache, so its private memory is compared too.
compare_reading() {
	compare "$@"
	heap=$(least_heap $SMALL) large_heap=$(least_heap "$LARGE")
	target "$1: private memory, $large_heap / $heap KiB" "$large_heap / $heap" '<=' 2
}

compare_all() {
	compare submit "profiledb -C \$1.git $SUBMIT"
	compare 'submit in a sparse checkout' "profiledb -C \$1.sparse $SUBMIT"
	compare hook 'echo submitted~ submitted refs/heads/submitted | profiledb -C $1.git check --pre-receive' \
		"profiledb -C \$1.git $SUBMIT"
	compare_reading list 'profiledb -C $1.git list package7'
	compare_reading status 'profiledb -C $1.git status package7'
	compare_reading 'consensus after one' 'profiledb -C $1.git consensus' "profiledb -C \$1.git $SUBMIT"
	compare 'push, at both ends' "profiledb $SUBMIT --push file://$PWD/\$1.git"
	for size in $SMALL "$LARGE"; do
		: >received
		GIT_TRACE_PACKFILE=$PWD/received sh step "$size"
		target "push among $size binaries: kB of packs" "$(wc -c <received) / 1000" '<' 1000
		: >received
		GIT_TRACE_PACKFILE=$PWD/received profiledb consensus --remote "file://$PWD/$size.git" \
			--job "$(git -C "$size.git" rev-parse submitted):package8-1.0/binary0" >/dev/null
		target "job among $size binaries: kB of packs" "$(wc -c <received) / 1000" '<' 1000
	done
	for size in $SMALL "$LARGE"; do git -C "$size.git" symbolic-ref -d refs/profiledb/queue; done
	report 'push without the queue' "profiledb $SUBMIT --push file://$PWD/\$1.git"
	for size in $SMALL "$LARGE"; do open_queue "$size"; done
}

# One profile of 60 MB, on a branch for each number of paths. The last is too much for one push.
repeat_blob() {
	rm -rf repeats.git
	profiledb -C repeats.git init --bare
	awk 'BEGIN {
		print "blob\nmark :1\ndata 3\n{}\nblob\nmark :2\ndata <<END"
		for (n = 0; n < 600000; n++)
			printf "f%094d:1:1\n", n
		print "END"
		for (paths = 1; paths <= 100; paths *= 10) {
			print "commit refs/heads/" paths "\ncommitter bench <> 1 +0000\ndata 0\nfrom refs/heads/submitted^0"
			for (n = 0; n < paths; n++) {
				place = sprintf("p-1/b/%08d-0000-4000-8000-000000000000", n)
				print "M 100644 :1 " place "/metadata.json\nM 100644 :2 " place "/p.profdata"
			}
		}
	}' | git -C repeats.git fast-import --quiet
	cat >hook <<-'END'
		echo "submitted $1 refs/heads/submitted" | profiledb -C repeats.git check --pre-receive 2>/dev/null
		[ $? -eq "$2" ]
	END
	measure -n 1 1 'sh hook 1 0' 10 'sh hook 10 0' 100 'sh hook 100 1' >results
	for paths in 10 100; do
		target "hook: CPU time of 60 MB under $paths paths / under one" \
			"$(value results $paths cpu) / $(value results 1 cpu)" '<=' 2
	done
}

make_keys() {
	rm -f host_key* key*
	ssh-keygen -q -t ed25519 -N '' -f host_key
	ssh-keygen -q -t ed25519 -N '' -f key
	echo "* $(cat host_key.pub)" >known_hosts
	cat >ssh_config <<-END
		IdentityFile $PWD/key
		IdentitiesOnly yes
		BatchMode yes
		UserKnownHostsFile $PWD/known_hosts
	END
	[ "$(id -u)" -ne 0 ] || mkdir -p /run/sshd
	port=$((20000 + $$ % 10000))
}

# start_sshd NAME KEY-OPTIONS: adds that host to ssh_config, and writes NAME.log and NAME.pid.
# sshd ends at once if its port is taken, so nothing connects to another's server.
# Its sessions get a HOME of their own, or the shell of each would run the user's start-up files.
start_sshd() {
	port=$((port + 1))
	echo "$2 $(cat key.pub)" >"$1.keys"
	: >"$1.log"
	/usr/sbin/sshd -D -f /dev/null -E "$PWD/$1.log" -h "$PWD/host_key" -o "ListenAddress=127.0.0.1:$port" \
		-o "AuthorizedKeysFile=$PWD/$1.keys" -o StrictModes=no -o PidFile=none -o PasswordAuthentication=no \
		-o KbdInteractiveAuthentication=no -o KexAlgorithms=curve25519-sha256 \
		-o "SetEnv=HOME=$PWD PATH=$PATH TMPDIR=$PWD/tmp" -o PermitUserRC=no &
	echo $! >"$1.pid"
	until grep -q 'Server listening' "$1.log"; do kill -0 $! && sleep 0.1 || exit; done
	printf 'Host %s\n\tHostName 127.0.0.1\n\tPort %d\n' "$1" $port >>ssh_config
}

# stop_sshd NAME: with its open connections. It is held first, so that it accepts no other meanwhile.
stop_sshd() {
	[ -f "$1.pid" ] || return 0
	read -r pid <"$1.pid"
	rm "$1.pid"
	kill -s STOP "$pid" || return 0
	# shellcheck disable=SC2046 # a list of numbers
	kill -s KILL $(ps -o pid= --ppid "$pid") "$pid" || :
}

crowd() {
	start_sshd server "restrict,command=\"$share/profiledb-ssh volunteer $PWD/$LARGE.git\""
	export GIT_SSH_VARIANT=ssh GIT_SSH_COMMAND="ssh -F $PWD/ssh_config"
	: >sent
	start=$(date +%s)
	(
		for n in $(seq "$VOLUNTEERS"); do
			echo "volunteer$n:1:1" | profiledb submit --submitter volunteer --as "package$((n % 25))-1.0/binary0" \
				--push server:db >>sent &
		done
		wait
	)
	echo "  $VOLUNTEERS volunteers took $(($(date +%s) - start)) s, and $(grep -c '^Accepted' server.log) connections"
	landed=$(sed 's/^/submitted:/' sent | git -C "$LARGE.git" cat-file --batch-check | grep -c ' tree ') || :
	target 'volunteers whose submission landed' "$landed" '>=' "$VOLUNTEERS"
}

# The manual's recipe, for a clone that has no consensus. The second host dies amid its eighth job.
spread_jobs() {
	rm -rf work.git
	git clone -q --bare --single-branch --branch submitted $SMALL.git work.git
	profiledb -C $SMALL.git consensus --all
	start_sshd steady restrict
	start_sshd doomed restrict
	profiledb -C work.git consensus --all --plan |
		HOME=$PWD parallel -q --retries 3 --ssh "ssh -F $PWD/ssh_config" -S 2/steady,2/doomed --joblog jobs.log \
			profiledb consensus --job {} --remote "file://$PWD/$SMALL.git" |
		profiledb -C work.git consensus --all --collect &
	collector=$!
	until [ "$(grep -c '^Accepted' doomed.log)" -ge 8 ]; do kill -0 $collector && sleep 0.1 || exit; done
	stop_sshd doomed
	wait $collector
	awk 'NR > 1 { jobs[$2]++ }
		END { printf "  %d jobs ended on the steady host, and %d on the one that died\n",
			jobs["steady"], jobs["doomed"] }' jobs.log
	git -C work.git ls-tree -r consensus >spread
	git -C $SMALL.git ls-tree -r consensus | cmp - spread
	echo "  the $(wc -l <spread) files of their consensus are those of one machine's"
}

rm -rf ./*.pid tmp
mkdir tmp
trap 'stop_sshd server; stop_sshd steady; stop_sshd doomed' EXIT
make_keys
serve $SMALL
serve "$LARGE"
for step in ${SCALE_STEPS:-compare_all repeat_blob crowd spread_jobs}; do $step; done
