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

/* Back references let a short name in an untrusted profile expand to exponential length. */
enum {
	LONGEST_DEMANGLED = 64 * 1024
};

struct demangling {
	struct buffer text;
	jmp_buf too_long;
};

static void append(const char *piece, size_t length, void *context)
{
	struct demangling *demangling = context;

	if (demangling->text.length + length > LONGEST_DEMANGLED)
		longjmp(demangling->too_long, 1);
	buffer_add(&demangling->text, piece, length);
}

/* Rust's older names are valid C++ too, so Rust goes first. */
static bool try_demanglers(const char *symbol, int options, struct demangling *demangling)
{
	if (setjmp(demangling->too_long))
		return false;
	if (rust_demangle_callback(symbol, options, append, demangling))
		return true;
	buffer_reset(&demangling->text);
	return cplus_demangle_v3_callback(symbol, options, append, demangling);
}

char *demangle(const char *symbol, enum demangle_style style)
{
	static const int options[] = {
		[DEMANGLE_FULL] = DMGL_PARAMS | DMGL_ANSI,
		[DEMANGLE_VERBOSE] = DMGL_PARAMS | DMGL_ANSI | DMGL_VERBOSE,
		[DEMANGLE_NAME] = DMGL_NO_OPTS,
	};
	struct demangling demangling = {0};

	if (*symbol != '_' || !try_demanglers(symbol, options[style], &demangling)) {
		buffer_reset(&demangling.text);
		buffer_add_string(&demangling.text, symbol);
	}
	return buffer_detach(&demangling.text);
}
