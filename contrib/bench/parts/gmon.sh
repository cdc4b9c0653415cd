# gmon2prof beside gprof -b, on a program whose 20,000 functions all run, with 50,000 edges.
# shellcheck shell=sh source=contrib/bench/common.sh
. "$HERE/common.sh"

# Calls go only forwards, since cycles would slow gprof further.
program() {
	awk -v count=20000 'BEGIN {
		print "volatile unsigned sink;"
		for (i = count - 1; i >= 0; i--) {
			printf "void function_%d(int calls)\n{\n\tif (calls) {\n", i
			for (j = 0; j < 1 + i % 2 && i < count - 1; j++)
				printf "\t\tfunction_%d(0);\n", i + 1 + (i * 7919 + j * 104729) % (count - 1 - i)
			print "\t}\n\tfor (int i = 0; i < 5000; i++)\n\t\tsink += sink * 3 + i;\n}"
		}
		print "int main(void)\n{"
		for (i = 0; i < count; i++)
			printf "\tfunction_%d(1);\n", i
		print "}"
	}'
}

if [ ! -f gmon.out ]; then
	program >large.c
	gcc -g -pg -o with-lines large.c
	strip --strip-debug -o large with-lines
	./large
fi
measure -n 5 'gprof -b' 'gprof -b large gmon.out' gmon2prof 'gmon2prof large gmon.out' \
	'gmon2prof, with source lines' 'gmon2prof with-lines gmon.out' >results
timings results
target 'times as fast as gprof -b' "$(value results 'gprof -b' wall) / $(value results gmon2prof wall)" '>=' 30
