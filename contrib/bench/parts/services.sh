# prof-collect on PostgreSQL: what the manual's recipe gains, and what collecting costs.
# shellcheck shell=sh source=contrib/bench/common.sh
. "$HERE/common.sh"
"$HERE/postgresql/build" "$BENCH/postgresql" >>"$BENCH/postgresql.log" 2>&1
DEBIAN=/usr/lib/postgresql/15/bin
recipe=$(sed -n '/The benchmark runs this block/,/^\.Ed/s/^\$ //p' "$HERE/../../man/prof-collect.1")

# PostgreSQL refuses to run as root, and another user may not be able to reach the build.
site=$(mktemp -d)
as_user="env -i -C $site HOME=$site PATH=$site/bin:$DEBIAN:/usr/bin:/bin"
[ "$(id -u)" -ne 0 ] || as_user="setpriv --reuid=nobody --regid=nogroup --clear-groups $as_user"
commands=$(dirname "$(command -v prof-collect)")
cp -R "$commands" "$commands/../libexec" "$site"
cat >"$site/bin/pg_ctl" <<END
#!/bin/sh
exec $DEBIAN/pg_ctl -s -l "\$PGDATA.log" -p "\$SERVER" -o "-k \$PGDATA" "\$@"
END
chmod +x "$site/bin/pg_ctl"
[ "$(id -u)" -ne 0 ] || chown -R nobody "$site"

# on CLUSTER: the words that run a command for that cluster, whose socket is in its directory.
on() {
	echo "$as_user PGDATA=$site/$1 PGHOST=$site/$1 PGDATABASE=postgres"
}

# The recorder writes its profiles after the server has stopped.
await_recorder() {
	while pgrep -f "$site/.*/spool/incoming" >/dev/null; do sleep 0.2; done
}

finish() {
	for cluster in plain recorded; do
		[ ! -f "$site/$cluster/postmaster.pid" ] || $(on $cluster) pg_ctl stop
	done
	await_recorder
	rm -rf "$site"
}
trap finish EXIT
trap exit HUP INT TERM

# session WORKLOAD: prints the peak RSS of its backend, in KiB.
session() {
	cat "$HERE/postgresql/judge/$1.sql" - <<-'END' | $(on plain) psql -Xq -v ON_ERROR_STOP=1 >session
		select pg_backend_pid() \gset
		\setenv BACKEND :pg_backend_pid
		\! grep VmHWM /proc/$BACKEND/status
	END
	awk '$1 == "VmHWM:" { print $2 }' session
}

# backend_memory SERVER: writes SERVER.WORKLOAD. All backends share the addresses that their server
# drew, which decide what a fault maps, so each round has a server of its own.
backend_memory() {
	sync "$site/$1"
	dd if="$site/$1" iflag=nocache count=0 status=none
	rm -f "$1".*
	for _ in $(seq 15); do
		$(on plain) SERVER="$site/$1" pg_ctl start
		for workload in select-only shop; do
			# The first session loads the shared buffers.
			session $workload >/dev/null
			session $workload >>"$1.$workload"
		done
		$(on plain) pg_ctl stop
	done
}

# transactions CLUSTER: how many it makes in a second.
transactions() {
	$(on "$1") pgbench -n -c 2 -T 1 | awk '$1 == "tps" { print $3 }'
}

# cpu_ticks PID: with those of the children that have ended.
cpu_ticks() {
	awk '{ print $14 + $15 + $16 + $17 }' "/proc/$1/stat"
}

$(on plain) initdb --no-sync --auth=trust --locale=C --encoding=UTF8 >/dev/null
printf '%s\n' "listen_addresses = ''" 'fsync = off' >>"$site/plain/postgresql.conf"
$(on plain) SERVER=$DEBIAN/postgres pg_ctl start
$(on plain) psql -Xq <"$HERE/postgresql/judge/tables.sql"
$(on plain) pgbench -iq 2>/dev/null
$(on plain) pg_ctl stop
cp -a "$site/plain" "$site/recorded"

"$HERE/postgresql/link" "$BENCH/postgresql" "$site/unordered"
strip -o "$site/postgres" "$site/unordered"
# shellcheck disable=SC2086
$(on recorded) SERVER="$site/postgres" $recipe
$(on recorded) pgbench -c 2 -T 10 >/dev/null 2>&1
$(on recorded) pg_ctl stop
await_recorder
$as_user profiledb -C db init --bare >/dev/null
$as_user prof-collect send --push db --as postgresql-15/postgres >/dev/null
$as_user profiledb -C db resolve --debug-dir . >/dev/null 2>messages
$as_user profiledb -C db consensus >/dev/null
$as_user git clone -q --branch consensus db checkout
rm -rf profiles
mkdir profiles
cp -R "$site/checkout/postgresql-15" profiles
# shellcheck disable=SC2046
"$HERE/postgresql/link" "$BENCH/postgresql" "$site/ordered" $(prof-ld --flags gcc) \
	"-Wl,--profiledb=$PWD/profiles,--profile=postgresql-15/postgres,--profile-strict"
backend_memory unordered
backend_memory ordered
for workload in select-only shop; do
	unordered=$(sort -n unordered.$workload | sed -n 8p)
	ordered=$(sort -n ordered.$workload | sed -n 8p)
	echo "  $workload: a backend's peak RSS is $unordered KiB unordered, and $ordered KiB ordered"
	target "$workload: percent of peak RSS saved" "100 * ($unordered - $ordered) / $unordered" '>=' 18
done

$(on plain) SERVER=$DEBIAN/postgres pg_ctl start
# shellcheck disable=SC2086
$(on recorded) SERVER=$DEBIAN/postgres $recipe
for cluster in plain recorded; do
	$(on $cluster) pgbench -iq 2>/dev/null
	$(on $cluster) pgbench -c 2 -T 6 >/dev/null 2>&1
done
server=$(head -n 1 "$site/recorded/postmaster.pid")
tracer=$(awk '$1 == "TracerPid:" { print $2 }' "/proc/$server/status")
[ "$tracer" -gt 0 ]
server_before=$(cpu_ticks "$server") tracer_before=$(cpu_ticks "$tracer")
for _ in $(seq 20); do
	echo "$(transactions plain) $(transactions recorded) $(transactions recorded) $(transactions plain)"
done >results
echo "  the tracer used $(($(cpu_ticks "$tracer") - tracer_before)) ticks of CPU time," \
	"and its server $(($(cpu_ticks "$server") - server_before))"
# A median would leave out the rounds that a window of sampling fell in.
awk '{ lost = 100 - 100 * ($2 + $3) / ($1 + $4); sum += lost; squares += lost * lost }
	END { print sum / NR, 2.1 * sqrt((squares - sum * sum / NR) / (NR - 1) / NR) }' results >loss
read -r lost margin <loss
echo "  the 95% interval of the next figure reaches $margin to either side"
target 'recording, once warm: percent of transactions lost' "$lost" '<' 2
$(on recorded) pg_ctl stop
await_recorder

$(on plain) pgbench -c 2 -T 600 >/dev/null 2>&1 &
measure -n 1 watch "$as_user prof-collect watch --count 1 --pid $(head -n 1 "$site/plain/postmaster.pid")" >results
kill $!
$(on plain) pg_ctl stop
target 'watch: percent of one core' "100 * $(value results watch cpu) / 600" '<' 0.5
target 'watch: MB' "$(value results watch rss) * 1024 / 1e6" '<' 50

mkdir -p links
ln -sf "$(command -v prof-collect)" links/true
PROF_COLLECT_ONE_IN=999999999 PATH=$PWD/links:$PATH measure -n 301 alone /bin/true \
	run 'prof-collect run -- /bin/true' link "$PWD/links/true" >results
for way in run link; do
	target "a run that is not chosen, by $way: ms" \
		"1000 * ($(value results $way wall) - $(value results alone wall))" '<' 2
done
