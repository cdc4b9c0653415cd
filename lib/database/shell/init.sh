# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# profiledb init

bare=

init_option() {
	case $1 in
	--bare) bare=yes ;;
	*) return 1 ;;
	esac
}

start_branch() {
	first=$(tip "$1")
	[ -z "$first" ] || return 0
	first=$(git mktree </dev/null)
	first=$(echo "Start the $1 branch" | make_commit "$first")
	update_branch "$1" '' "$first"
}

init_command() {
	no_operands "$@"
	unset GIT_DIR GIT_WORK_TREE
	database=$(absolute "$database") named=yes
	mkdir -p "$database"
	made=
	is_repository || { git init --quiet --initial-branch=submitted ${bare:+--bare} && made=yes; }
	find_repository || fail "$why"
	# For submit --push. git's older protocol, which ssh uses unless sshd is set up, needs the second.
	[ -z "$made" ] || git config uploadpack.allowFilter true
	[ -z "$made" ] || git config uploadpack.allowAnySHA1InWant true
	choose_identity
	lock_database
	head=$(commit_of HEAD)
	start_branch submitted
	start_branch consensus
	start_branch lines
	# Clones check out what HEAD names.
	if [ -z "$head" ] && [ "$(commit_of refs/heads/submitted)" ] &&
		{ [ ! -e "$database/.git" ] || [ -z "$(git ls-tree submitted)" ]; }; then
		git symbolic-ref HEAD refs/heads/submitted
	fi
}
