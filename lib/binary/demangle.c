#include "binary/demangle.h"

#include <setjmp.h>

/* Debian keeps libiberty's headers in a folder of their own. */
#define HAVE_DECL_BASENAME 1
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

#include "base/buffer.h"
#include "base/text.h"

/* Back references let a short name from a stranger spell one of exponential length. */
enum {
	LONGEST_DEMANGLED = 64 * 1024
};

struct spelling {
	struct buffer text;
	jmp_buf too_long;
};

static void append(const char *piece, size_t length, void *context)
{
	struct spelling *spelling = context;

	if (spelling->text.length + length > LONGEST_DEMANGLED)
		longjmp(spelling->too_long, 1);
	buffer_add(&spelling->text, piece, length);
}

/* Rust's older names are valid C++ too, so Rust goes first. */
static bool spell(const char *symbol, int options, struct spelling *spelling)
{
	if (setjmp(spelling->too_long))
		return false;
	if (rust_demangle_callback(symbol, options, append, spelling))
		return true;
	buffer_reset(&spelling->text);
	return cplus_demangle_v3_callback(symbol, options, append, spelling);
}

char *demangle(const char *symbol, enum demangle_style style)
{
	static const int options[] = {
		[DEMANGLE_FULL] = DMGL_PARAMS | DMGL_ANSI,
		[DEMANGLE_VERBOSE] = DMGL_PARAMS | DMGL_ANSI | DMGL_VERBOSE,
		[DEMANGLE_NAME] = DMGL_NO_OPTS,
	};
	struct spelling spelling = {0};

	if (*symbol != '_' || !spell(symbol, options[style], &spelling)) {
		buffer_reset(&spelling.text);
		buffer_add_string(&spelling.text, symbol);
	}
	return buffer_detach(&spelling.text);
}
