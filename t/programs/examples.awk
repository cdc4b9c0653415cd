# Turns the examples of a manual page or the README into a script. A command starts with "$ " in a
# literal block; the lines after it must be among those that it prints. A block that needs more
# than a test can give it follows a comment of the form .\" not run: REASON
function quoted(text) {
	gsub(/'/, "'\\''", text)
	return "'" text "'"
}
function finish() {
	if (command != "")
		print "echo " quoted("$ " command) "\n{ " command "\n} >.printed"
	command = ""
}
/^\.\\" not run: / { skipping = 1 }
/^\.Bd -literal/ { inside = 1; started = 0; next }
/^\.Ed/ { finish(); inside = skipping = 0; next }
FILENAME ~ /README$/ {
	inside = sub(/^    \$ /, "$ ") || command ~ /\\$/
}
!inside || skipping { next }
{
	gsub(/\\&/, "")
	gsub(/\\\(aq/, "'")
	gsub(/\\-/, "-")
	gsub(/\\e/, "\\")
}
command != "" && (document != "" || command ~ /[\\|]$|&&$/) {
	command = command "\n" $0
	if ($0 == document)
		document = ""
	next
}
sub(/^\$ /, "") {
	finish()
	command = $0
	started = 1
	if (match($0, /<<'?[A-Z]+/)) {
		document = substr($0, RSTART + 2, RLENGTH - 2)
		sub(/'/, "", document)
	}
	next
}
started && $0 != "" && $0 != "..." {
	finish()
	print "grep -qxF -- " quoted($0) " .printed || { cat .printed; exit 1; }"
}
END { finish() }
