#!/usr/bin/env bats
# The source tree against its map, profiledb-internals(7).
# bats file_tags=plain
load helper

PAGE=$ROOT/man/profiledb-internals.7

# The folders of lib, lowest first.
layers() {
	sed -n '/^\.Ss The folders of lib/,/^\.El/s/^\.It Pa //p' "$PAGE" | tr -s ' ,' '\n'
}

# upward_includes LIB: each #include of a folder that is not at or below the file's own.
upward_includes() {
	(cd "$1" && grep -r '^#include ".*/' .) | awk -F '"' '
		function folder(path) { sub(/^\.\//, "", path); sub(/\/[^\/]*$/, "", path); return path }
		FILENAME != "-" { height[$0] = FNR; next }
		!(folder($2) in height) || height[folder($2)] > height[folder($1)]' <(layers) -
}

@test "the map lists every folder of lib, and no other" {
	diff -u <(layers | sort) <(cd "$ROOT/lib" && find . -type f | sed 's|^\./||; s|/[^/]*$||' | sort -u)
}

@test "no folder includes a higher one" {
	upward_includes "$ROOT/lib" | holds /dev/null
	mkdir -p lib/order
	printf '#include "%s"\n' base/alloc.h order/order.h link/link.h >lib/order/wrong.c
	[ "$(upward_includes lib)" = './order/wrong.c:#include "link/link.h"' ]
}

@test "every source file that the map names exists" {
	sed -n 's|^\.Pa \([a-z/-]*/[a-z0-9-]*\.[a-z]*\)\( .*\)\{0,1\}$|\1|p' "$PAGE" >named
	[ "$(wc -l <named)" -gt 20 ]
	while read -r file; do
		[ -f "$ROOT/lib/$file" ] || [ -f "$ROOT/$file" ] || echo "$file"
	done <named | holds /dev/null
}
