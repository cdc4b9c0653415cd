/* Writes the recorder's buffer to standard output when the program ends. */
#include <stdio.h>

extern const char pc_recorder[];
extern const size_t pc_recorder_size;

__attribute__((destructor, no_instrument_function)) static void dump(void)
{
	fwrite(pc_recorder, 1, pc_recorder_size, stdout);
}
