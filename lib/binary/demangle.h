/* C++ and Rust names as people read them. */
#ifndef BINARY_DEMANGLE_H
#define BINARY_DEMANGLE_H

enum demangle_style {
	DEMANGLE_FULL,	  /* ns::f(int) [clone .isra.0] */
	DEMANGLE_VERBOSE, /* with std::string spelled out, and Rust's hashes */
	DEMANGLE_NAME,	  /* ns::f, as perf prints it */
};

/* For the caller to free. A name that is not mangled is copied. */
char *demangle(const char *symbol, enum demangle_style style);
/* GCC's DWARF names constructors C4 and destructors D4. This makes them the symbols C2 and D2. */
void mangled_name_make_base_variant(char *symbol);

#endif
