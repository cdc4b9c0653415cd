# shellcheck shell=sh
cc -O2 -pg -o counted "$ROOT/t/programs/counted.c"
./counted 50
gprof -s counted gmon.out
rm counted

# seed NAME DIRECTIVES
seed() {
	echo "$2" | as -o seed.o
	objcopy -O binary -j .text seed.o "$1"
	rm seed.o
}
header='.ascii "gmon"; .long 1, 0, 0, 0; .byte 0'
arc='.byte 1; .quad 16, 80; .long 3'
seed glibc "$header; .quad 5104, 5120; .long 4, 100; .ascii \"seconds\"; .skip 9; .short 1, 0, 0, 2; $arc"
seed stackprof "$header; .quad 79, 80; .long 2, 100; .ascii \"ticks\"; .skip 11; .short 1, 2; $arc"
seed bsd '.quad 64, 96; .long 44, 0x51879, 100, 0, 0, 0; .short 1, 2; .quad 16, 90, 3'
