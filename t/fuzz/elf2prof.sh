# Small objects, archives and libraries for each machine that has a compiler here.
# shellcheck shell=sh
for compiler in cc aarch64-linux-gnu-gcc; do
	command -v $compiler >/dev/null || continue
	echo 'int c(void); int a(void) { return c() + 1; } int b(void) { return a(); }' |
		$compiler -O2 -g -fPIC -ffunction-sections -c -o $compiler.o -x c -
	$compiler -nostdlib -shared -Wl,-z,max-page-size=16,-z,noseparate-code,-z,norelro \
		-o $compiler.so $compiler.o
	ar rc $compiler.a $compiler.o
done
[ "$(uname -m)" != x86_64 ] || cc -c "$ROOT/t/programs/encodings.s"
