# profiledb dist --package: one package's extract, and that all that dist writes is reproducible.
# shellcheck disable=SC2154 # bats sets stderr.
# bats file_tags=plain
load helper
load database

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	db init
	local count=0
	for binary in python3.9-3.9.1/{python3.9,idle} python3.11-3.11.{1,2,9}/python3.11 \
		python3.11-3.11.1/libold.so pypy-7/pypy; do
		count=$((count + 1))
		printf 'f%d:100:1\n 1: 100\n' $count | by_hand "$binary" $count '{"offsets": "lines"}'
	done
	printf '%s\n' 'python3.11 linked libold.so' 'pypy a pypy' '* b idle' >db/aliases
	echo 'Our terms' >db/LICENSE
	commit
	GIT_COMMITTER_DATE=2031-03-04T23:30:00Z db consensus
	git clone -q --bare --config uploadpack.allowFilter=true db server.git
}

# extract DIRECTORY ARGUMENT...: unpacks it there.
extract() {
	mkdir "$1"
	tar -xmzf "$(profiledb "${@:2}" --package python3.11-3.11.5)" -C "$1" --strip-components=1
}

@test "an extract answers every lookup as the database does, and has nothing else" {
	need clang
	DB=$BATS_FILE_TMPDIR/db
	extract own -C "$DB" dist --lines
	sha256sum -c python3.11-3.11.5-profiles-2031.03.04.g*.g*.tar.gz.sha256
	(cd own && find . -name consensus.profdata | cut -d / -f 2,3 | sort) >listed
	printf '%s\n' python3.11-3.11.1/libold.so python3.11-3.11.2/python3.11 \
		python3.9-3.9.1/{idle,python3.9} | holds listed
	printf '%s\n' 'python3.11 linked libold.so' '* b idle' | holds own/aliases
	cmp "$DB/LICENSE" own/LICENSE
	for output in python3.11 python libold.so linked idle b; do
		expected=$(prof-ld --profiledb="$DB" --profile=python3.11-3.11.5 --lookup $output)
		[ "$(prof-ld --profiledb=own --profile=python3.11-3.11.5 --lookup $output)" = "$expected" ]
	done
	prof-cc --profiledb="$DB" --profile=python3.11-3.11.5 --convert clang >converted
	grep -q ^f4: converted
	prof-cc --profiledb=own --profile=python3.11-3.11.5 --convert clang | holds converted
	refuses 1 'nothing for python3.8-3.8.0 or a predecessor' profiledb -C "$DB" dist --package python3.8-3.8.0
	refuses 2 '--package takes' profiledb -C "$DB" dist --package ../x
	refuses 2 '--remote needs --package' profiledb dist --remote "$DB"
	refuses 1 'no such commit' profiledb -C "$DB" dist --package pypy --pin 123456789
}

@test "a remote sends only the extract's files, and the pin makes it again" {
	cp -R "$BATS_FILE_TMPDIR/server.git" db
	extract local -C db dist --lines -o local.out
	# A server that lacks another package's file can serve only those who do not ask for it.
	other=$(git -C db rev-parse consensus:pypy-7/pypy/consensus.profdata)
	profile new | db submit --as python3.11-3.11.4/python3.11
	db consensus
	rm -f "db/objects/${other:0:2}/${other:2}"
	run ! git -C db cat-file -e "$other"
	extract pinned dist --remote "file://$PWD/db" --pin "$(cat local/pin)" -o pinned.out
	diff -r local.out pinned.out
	refuses 3 'use a clone of the archive' profiledb dist --remote "file://$PWD/db" --package pypy \
		--pin "$(echo gone | git -C db hash-object --stdin)"
	[[ $stderr != *'refuses a partial fetch'* ]]
	extract latest dist --remote db
	[ -s latest/python3.11-3.11.4/python3.11/consensus.profdata ]
	[ ! -e latest/python3.11-3.11.2 ]

	extract whole dist --remote "$BATS_FILE_TMPDIR/db" --lines -o whole.out
	diff -r local.out whole.out
	cp -R "$BATS_FILE_TMPDIR/server.git" strict.git
	git -C strict.git config uploadpackfilter.blob:none.allow false
	extract refused dist --remote strict.git --lines -o refused.out 2>said
	grep 'refuses a partial fetch' said
	diff -r local.out refused.out
}

@test "neither settings, nor the kind of clone, nor the release of git change a byte" {
	write_both() {
		profiledb -C "$1" dist -o "$2"
		profiledb -C "$1" dist -o "$2" --lines --package python3.11
	}
	write_both "$BATS_FILE_TMPDIR/db" one
	git clone -q --bare --filter=blob:none "file://$BATS_FILE_TMPDIR/server.git" partial.git
	git -C partial.git config i18n.logOutputEncoding UTF-16
	use_new_git
	umask 077
	TZ=XYZ-9 GZIP=-1 GIT_CONFIG_KEY_1=core.autocrlf GIT_CONFIG_VALUE_1=true write_both partial.git two
	diff -r one two
}
