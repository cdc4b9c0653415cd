/* gmon.out, against a made-up binary whose code is the input too. The last byte picks a machine. */
#include "import/gmon/gmon.h"
#include "base/alloc.h"
#include "binary/symbol-table.h"
#include "fuzz.h"
#include "profile/write.h"

enum {
	FUNCTIONS = 64,
	SPACING = 80
};

static void convert(const struct binary *binary, const uint8_t *data, size_t size)
{
	struct gmon_sum sum = {.binary = binary};
	struct input *input = input_from_memory("input", data, size);
	struct error error = {0};
	struct names names = {0};
	struct profile profile;

	profile_init(&profile, &names);
	if (gmon_add(&sum, input, NULL, &error) && gmon_to_profile(&sum, false, &profile, &error))
		profile_write(&profile, fuzz_sink());
	profile_release(&profile);
	names_release(&names);
	gmon_sum_release(&sum);
	error_release(&error);
	input_close(input);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const uint16_t machines[] = {EM_X86_64, EM_ARM, EM_AARCH64, EM_PPC, EM_RISCV};
	const unsigned choice = size ? data[size - 1] : 0;
	struct segment code = {0, 0, size, FUNCTIONS * SPACING, true};
	struct binary binary = {
		.path = (char[]){"/nonexistent"},
		.header = {.e_type = choice & 4 ? ET_EXEC : ET_DYN,
			   .e_machine = machines[(choice >> 3) % COUNT_OF(machines)]},
		.image = data,
		.image_size = size,
		.segments = &code,
		.segment_count = 1,
		.functions = xcalloc(FUNCTIONS, sizeof(struct symbol)),
		.function_count = FUNCTIONS,
	};

	binary.header.e_ident[EI_CLASS] = choice & 1 ? ELFCLASS32 : ELFCLASS64;
	binary.header.e_ident[EI_DATA] = choice & 2 ? ELFDATA2MSB : ELFDATA2LSB;
	for (uint32_t i = 0; i < FUNCTIONS; i++)
		binary.functions[i] =
			(struct symbol){i * SPACING, SPACING - i % 3, .name = &"abcd.cold"[i % 4]};
	symbols_index(&binary);
	convert(&binary, data, size);
	symbols_release(&binary);
	return 0;
}
