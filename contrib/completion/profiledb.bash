# Bash completion for every command of profiledb. All that it offers comes from their --help.
# shellcheck shell=bash

# _profiledb_offer WORDS: those that fit the word being completed, and no file names.
_profiledb_offer() {
	compopt +o default 2>/dev/null
	mapfile -t COMPREPLY < <(compgen -W "$1" -- "$word")
}

# _profiledb_generate ACTION: what compgen has of that kind.
_profiledb_generate() {
	compopt +o default -o filenames 2>/dev/null
	mapfile -t COMPREPLY < <(compgen -A "$1" -- "$word")
}

# Completes the argument of an option; false if it takes none.
_profiledb_argument() {
	local pattern="[ [{]$1(, --[a-z-]+)? ([A-Z][A-Z=-]*) *([^"$'\n'"]*)"
	local choices='(^|: |are )([a-z-]+((, | or )[a-z-]+)+)'

	[[ $1 =~ ^--?[A-Za-z][a-z-]*$ && $help =~ $pattern ]] || return
	case $1:${BASH_REMATCH[2]} in
	*:DIR) _profiledb_generate directory ;;
	*:PROGRAM) _profiledb_generate command ;;
	*:FILE | *:ELF | *:LIST | *:PROFILE | -b:* | --binary:*) ;;
	*)
		local words=
		[[ ${BASH_REMATCH[3]} =~ $choices ]] && words=${BASH_REMATCH[2]// or / }
		_profiledb_offer "${words//,/}"
		;;
	esac
}

# Cuts the help down to the subcommand on the line, or else lists the subcommands.
_profiledb_narrow() {
	local names given
	names=$(sed -n 's/^  \([a-z][a-z]*\).*/\1/p' <<<"$help")
	for ((given = 1; given < COMP_CWORD; given++)); do
		if [[ ${COMP_WORDS[given]} =~ ^(-C|--spool)$ ]]; then
			((given++))
		elif [[ ${COMP_WORDS[given]} != -* ]]; then
			help=$(awk -v name="${COMP_WORDS[given]}" \
				'!/^   / { wanted = /^  / && $1 == name } wanted' <<<"$help")
			return
		fi
	done
	subcommands=$names
	help=$(grep '^  -' <<<"$help")
}

_profiledb() {
	local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]}
	local help subcommands='' at

	COMPREPLY=()
	for ((at = 1; at < COMP_CWORD; at++)); do
		[[ ${COMP_WORDS[at]} == -- ]] || continue
		[[ $option != -- || ! ${1##*/} =~ ^prof-(record|collect)$ ]] || _profiledb_generate command
		return
	done
	# Bash makes three words of --format=ld.
	if [[ $word == = ]]; then
		word=
	elif [[ $option == = ]]; then
		option=${COMP_WORDS[COMP_CWORD - 2]}
	fi
	help=$("${1/#\~/$HOME}" --help 2>/dev/null) || return
	# The usage line has options too, but without their descriptions.
	help=${help#*$'\n'}
	[[ ! ${1##*/} =~ ^(profiledb|prof-collect)$ ]] || _profiledb_narrow
	if _profiledb_argument "$option"; then
		return
	elif [[ $word == -* ]]; then
		_profiledb_offer "$(grep -oE -- '[ []--?[A-Za-z][a-z-]*' <<<"$help" | cut -c2- | sort -u)"
	elif [[ $subcommands ]]; then
		_profiledb_offer "$subcommands"
	fi
}

complete -o default -F _profiledb @COMMANDS@
