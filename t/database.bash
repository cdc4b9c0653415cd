# What the tests of profiledb share. Load it after helper.
# shellcheck disable=SC2034,SC2154 # the variables are for the tests; output comes from bats.
DATA=$ROOT/t/data/database
SERVER=$(dirname "$(command -v profiledb)")/../share/profiledb/server
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_AUTHOR_NAME=Tester GIT_AUTHOR_EMAIL=tester@example.org
export GIT_COMMITTER_NAME=Tester GIT_COMMITTER_EMAIL=tester@example.org
# Housekeeping and waiting for the disk only take time.
export GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0=maintenance.auto GIT_CONFIG_VALUE_0=false
export GIT_CONFIG_KEY_1=core.fsync GIT_CONFIG_VALUE_1=none
unset GIT_DEFAULT_HASH GIT_DEFAULT_REF_FORMAT
unset GIT_DIR GIT_AUTHOR_DATE GIT_COMMITTER_DATE PROFILEDB_USER GL_USER REMOTE_USER

db() {
	profiledb -C db "$@"
}

# profile NAME...: these functions ran, and cost the same.
profile() {
	printf '%s:100:1\n' "$@"
}

# uuid N: sets UUID.
uuid() {
	printf -v UUID '47db9098-0000-4000-8000-%012d' "$1"
}

# by_hand PACKAGE-VERSION/BINARY N [METADATA] <PROFILE: writes it in db, and sets PLACE.
by_hand() {
	uuid "$2"
	PLACE=$1/$UUID
	mkdir -p "db/$PLACE"
	cat >"db/$PLACE/by-hand.profdata"
	printf '%s\n' "${3:-{\}}" >"db/$PLACE/metadata.json"
}

# commit [DATE]: everything in db.
commit() {
	git -C db add -A
	GIT_COMMITTER_DATE=${1:+$1T12:00:00Z} git -C db commit -q -m 'By hand'
}

# consensus_of PACKAGE-VERSION/BINARY
consensus_of() {
	git -C db cat-file blob "consensus:$1/consensus.profdata"
}

# cost_of FUNCTION PACKAGE-VERSION/BINARY
cost_of() {
	consensus_of "$2" | awk -F : -v name="$1" '$1 == name { print $2 }'
}

# files BRANCH [DIRECTORY]
files() {
	git -C "${2:-db}" -c core.quotePath=false ls-tree -r --name-only "$1"
}

tips() {
	git -C "${1:-db}" rev-parse submitted consensus
}

# with_git SCRIPT COMMAND...: runs the script before each git; REAL_GIT is the real one.
with_git() {
	mkdir -p shim
	# shellcheck disable=SC2016
	printf '#!/bin/sh\n%s\nexec "$REAL_GIT" "$@"\n' "$1" >shim/git
	chmod +x shim/git
	shift
	REAL_GIT=$(command -v git) PATH=$PWD/shim:$PATH "$@"
}

# Gives with_git's directory a sleep that does not.
no_waiting() {
	mkdir -p shim
	[ -e shim/sleep ] || ln -s "$(type -P true)" shim/sleep
}

# Puts a git that has reftable first on PATH.
use_new_git() {
	if [ -x "${NEW_GIT:-}" ]; then
		mkdir new-git
		ln -s "$NEW_GIT" new-git/git
		PATH=$PWD/new-git:$PATH
	fi
	git init -q --bare --ref-format=reftable .probe.git 2>/dev/null ||
		lack 'NEW_GIT does not name a git of 2.45 or later'
}

# says TEXT...: the last run wrote each to standard error.
says() {
	local text
	for text; do
		[[ $stderr == *"$text"* ]] || {
			printf 'no "%s" in:\n%s\n' "$text" "$stderr" >&2
			return 1
		}
	done
}
