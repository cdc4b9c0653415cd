# shellcheck shell=sh
# The target reads the program from the top of the build, two levels above the corpus.
cc -O2 -g -no-pie -Wl,--build-id -o ../../resolve.elf "$ROOT/t/programs/inlined.c"
prof-record --unresolved -o recorded ../../resolve.elf
