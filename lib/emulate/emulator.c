#include "emulate/emulator.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "emulate/operation.h"

enum {
	DECODED_SLOTS = 1 << 16
};

/* The next page may not be there, so it is read only for an instruction that reaches into it. */
static bool fetch_and_decode(struct emulator *emulator, struct operation *operation)
{
	const size_t most = sizeof operation->bytes;
	const size_t in_page =
		MIN(most, SNAPSHOT_PAGE_BYTES - operation->address % SNAPSHOT_PAGE_BYTES);

	snapshot_load(&emulator->memory, operation->address, operation->bytes, in_page);
	if (operation_decode(operation, in_page))
		return true;
	snapshot_load(&emulator->memory, operation->address, operation->bytes, most);
	return operation_decode(operation, most);
}

/* Another run may be of another process, or of code that was rewritten. NULL on failure. */
static const struct operation *next_operation(struct emulator *emulator)
{
	const uint64_t pc = emulator->thread.pc;
	struct operation *operation = &emulator->decoded[(pc ^ pc >> 16) % DECODED_SLOTS];
	unsigned char now[sizeof operation->bytes] = {0};

	if (operation->address == pc && operation->run == emulator->runs)
		return operation;
	if (operation->address == pc)
		snapshot_load(&emulator->memory, pc, now, operation->length);
	if (operation->address != pc || !operation->run ||
	    memcmp(now, operation->bytes, operation->length) != 0) {
		*operation = (struct operation){.address = pc};
		if (!fetch_and_decode(emulator, operation))
			return NULL;
	}
	if (emulator->memory.failed)
		return NULL;
	operation->run = emulator->runs;
	return operation;
}

void emulator_run(struct emulator *emulator, uint32_t most_instructions)
{
	struct emulated_thread *thread = &emulator->thread;
	struct branch_record record = {.first = thread->pc};

	if (!emulator->decoded)
		emulator->decoded = xcalloc(DECODED_SLOTS, sizeof *emulator->decoded);
	emulator->runs++;
	emulator->record_count = 0;
	for (emulator->steps_left = most_instructions; emulator->steps_left;) {
		const struct operation *operation = next_operation(emulator);

		if (!operation)
			return;
		emulator->steps_left--;

		const uint64_t next = thread->pc += operation->length;

		if (!(execute_integer(emulator, operation) ||
		      execute_vector(emulator, operation)) ||
		    emulator->memory.failed)
			return;
		record.instructions++;
		if (thread->pc == next)
			continue;
		record.last = operation->address;
		record.target = thread->pc;
		record.indirect = operation->operands[0].kind != OPERAND_IMMEDIATE;
		GROW(emulator->records, emulator->record_capacity, emulator->record_count + 1);
		emulator->records[emulator->record_count++] = record;
		record = (struct branch_record){.first = thread->pc};
	}
}

void emulator_release(struct emulator *emulator)
{
	free(emulator->records);
	free(emulator->decoded);
}
