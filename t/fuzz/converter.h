/* For the converters that know names: whatever they accept gives a profile that can be read. */
#ifndef FUZZ_CONVERTER_H
#define FUZZ_CONVERTER_H

#include "cli/converter.h"
#include "fuzz.h"
#include "profile/read.h"
#include "profile/write.h"

static inline void fuzz_reread(struct profile *profile)
{
	struct error error = {0};
	char *text;
	size_t length;
	FILE *stream = open_memstream(&text, &length);

	profile_write(profile, stream);
	fclose(stream);
	profile_reset(profile);

	struct input *input = input_from_memory("output", text, length);

	if (!profile_read(profile, input, &error))
		abort();
	input_close(input);
	free(text);
}

static inline int fuzz_converter(converter *convert, const uint8_t *data, size_t size)
{
	struct input *input = input_from_memory("input", data, size);
	struct error error = {0};
	struct names names = {0};
	struct profile profile;

	profile_init(&profile, &names);
	if (convert(&profile, input, NULL, &error) == (error.status != STATUS_OK))
		abort();
	if (!error.status)
		fuzz_reread(&profile);
	profile_release(&profile);
	names_release(&names);
	error_release(&error);
	input_close(input);
	return 0;
}

#endif
