/*
 * Counts the calls of a program built with -finstrument-functions, in RAM, for pc2prof(1). It
 * needs no C library and no start-up call. Link it in, run the workload, and copy the variable
 * pc_recorder off the target, for instance with gdb:
 *
 *	dump binary value calls.dump pc_recorder
 *
 * Nothing is locked: an interrupt or another thread can spoil the count that it interrupts.
 */
#include <stddef.h>
#include <stdint.h>

/* One for each pair of call site and callee. A power of two needs no division. */
#ifndef PC_RECORDER_SLOTS
#define PC_RECORDER_SLOTS 512
#endif

#define NOT_RECORDED __attribute__((no_instrument_function))

enum {
	MOST_PROBES = 16
};

struct pc_slot {
	uintptr_t return_address, callee, count;
};

/* The header is filled in by the first call, so that none of this takes room in ROM. */
volatile struct {
	char magic[7];
	unsigned char word_size;
	uintptr_t one; /* shows the byte order */
	uintptr_t slot_count;
	uintptr_t hook; /* shows where the program was loaded */
	uintptr_t lost; /* calls that found no free slot */
	struct pc_slot slots[PC_RECORDER_SLOTS];
} pc_recorder;

/* For a program that sends the dump itself. */
const size_t pc_recorder_size = sizeof pc_recorder;

NOT_RECORDED void __cyg_profile_func_enter(void *callee, void *return_address);
NOT_RECORDED void __cyg_profile_func_exit(void *callee, void *return_address);

NOT_RECORDED static void write_header(void)
{
	for (size_t i = 0; i < sizeof pc_recorder.magic; i++)
		pc_recorder.magic[i] = "\177pcrec1"[i];
	pc_recorder.word_size = sizeof(uintptr_t);
	pc_recorder.slot_count = PC_RECORDER_SLOTS;
	pc_recorder.hook = (uintptr_t)__cyg_profile_func_enter;
	pc_recorder.one = 1;
}

NOT_RECORDED static void count_up(volatile uintptr_t *count)
{
	if (*count != UINTPTR_MAX)
		++*count;
}

void __cyg_profile_func_enter(void *callee, void *return_address)
{
	const uintptr_t from = (uintptr_t)return_address, to = (uintptr_t)callee;
	const uintptr_t hash = (from ^ to >> 2) * 40503 >> 5;

	if (!pc_recorder.one)
		write_header();
	for (uintptr_t probe = 0; probe < MOST_PROBES; probe++) {
		volatile struct pc_slot *slot =
			&pc_recorder.slots[(hash + probe) % PC_RECORDER_SLOTS];

		if (!slot->count) {
			slot->return_address = from;
			slot->callee = to;
		}
		if (slot->return_address == from && slot->callee == to) {
			count_up(&slot->count);
			return;
		}
	}
	count_up(&pc_recorder.lost);
}

void __cyg_profile_func_exit(void *callee, void *return_address)
{
	(void)callee;
	(void)return_address;
}
