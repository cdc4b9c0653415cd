# shellcheck shell=sh
for target in x86_64 thumbv7 powerpc powerpc64; do
	printf '%s\n' 'volatile int v; static void in(void) { v++; } void _start(void) { in(); }' |
		clang --target=$target-linux-gnu -w -O1 -g -nostdlib -static -fuse-ld=lld \
			-Wl,--build-id,-N -o $target -x c -
done
cc -shared -fPIC -s -nostdlib -Wl,-z,noseparate-code,-z,norelro -Xlinker '--package-metadata={"type":"rpm"}' \
	-o library "$ROOT/contrib/recorder/pc-recorder.c"
