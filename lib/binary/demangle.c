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
	LONGEST_DEMANGLED = 64 * 1024,
	LONGEST_PARSED = 4096, /* the parser takes stack in proportion */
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

static bool is_unified(const char *symbol)
{
	return is_gnu_v3_mangled_ctor(symbol) == gnu_v3_unified_ctor ||
	       is_gnu_v3_mangled_dtor(symbol) == gnu_v3_unified_dtor;
}

/* Only a parser can tell which 4 is meant, so each is tried. */
void mangled_name_make_base_variant(char *symbol)
{
	if (strlen(symbol) > LONGEST_PARSED || !(strstr(symbol, "C4") || strstr(symbol, "D4")) ||
	    !is_unified(symbol))
		return;
	for (char *at = symbol; (at = strchr(at + 1, '4'));) {
		*at = '2';
		if (is_gnu_v3_mangled_ctor(symbol) == gnu_v3_base_object_ctor ||
		    is_gnu_v3_mangled_dtor(symbol) == gnu_v3_base_object_dtor)
			return;
		*at = '4';
	}
}
