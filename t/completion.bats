#!/usr/bin/env bats
# bats file_tags=plain
load helper

BIN=$(dirname "$(command -v prof-meta)")
SCRIPT=$BIN/../share/bash-completion/completions/profiledb

# offers WORD...: the completions of the last word, on one line.
offers() {
	bash -c '. "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _profiledb "$1"
		printf "%s\n" "${COMPREPLY[@]}"' "$SCRIPT" "$@" | sort -u | paste -sd' '
}

@test "every command is registered and offers its own options" {
	for command in "$BIN"/*; do
		bash -c '. "$0"; complete -p "$1"' "$SCRIPT" "${command##*/}"
		[ "$(offers "${command##*/}" --vers)" = --version ]
	done
	[ "$(offers dot2prof -)" = '--binary --help --output --version -b -o' ]
}

@test "each format that is offered is one that prof-order takes" {
	read -ra formats <<<"$(offers prof-order --format '')"
	[ "${#formats[@]}" -ge 5 ]
	for format in "${formats[@]}"; do
		prof-order --format "$format" -o order <<<$'f:1:1\n 0: 1 g:1'
	done
	[ "$(offers prof-order -f ld)" = 'ld ld-script' ]
	[ "$(offers prof-order --format = go)" = gold ]
	[ "$(offers prof-order --format =)" = "${formats[*]}" ]
}

@test "other choices are found in their descriptions" {
	[ "$(offers pc2prof --endian '')" = 'big little' ]
	[ "$(offers prof-ld --profile-match a)" = 'always auto' ]
	[ -z "$(offers prof-meta --set '')" ]
}

@test "profiledb offers its subcommands, and then their options" {
	[ "$(offers profiledb '')" = 'check consensus dist expire init list pack rejoin resolve restart status submit' ]
	[ "$(offers profiledb -C list c)" = 'check consensus' ]
	[ "$(offers profiledb init -)" = --bare ]
	[ "$(offers prof-collect --spool run s)" = 'send status' ]
	[ "$(offers profiledb -C . submit --dry)" = --dry-run ]
}

@test "directories and commands are offered where they belong" {
	mkdir 'sub dir'
	touch subfile
	[ "$(offers profiledb -C su)" = 'sub dir' ]
	[ "$(offers callgrind2prof -d su)" = 'sub dir' ]
	[ "$(offers prof-record -- callgrind2p)" = callgrind2prof ]
	[ -z "$(offers prof-record -- ls --)" ]
}

@test "it is installed under each command's name, and removed again" {
	make -s -C "$ROOT" BUILD="$BIN/.." DESTDIR="$PWD" PREFIX=/usr install-completion
	for command in "$BIN"/*; do
		cmp "$SCRIPT" "usr/share/bash-completion/completions/${command##*/}"
	done
	make -s -C "$ROOT" BUILD="$BIN/.." DESTDIR="$PWD" PREFIX=/usr uninstall-completion
	[ -z "$(find usr ! -type d)" ]
}
