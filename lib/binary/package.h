/* What a binary is, and which package it came in. */
#ifndef BINARY_PACKAGE_H
#define BINARY_PACKAGE_H

#include "binary/binary.h"
#include "profile/meta.h"

/* Asking a package manager takes longer than most conversions do. */
enum package_search {
	PACKAGE_IF_INSTALLED, /* only about files in the system's directories */
	PACKAGE_ALWAYS,
	PACKAGE_NEVER, /* the binary's own note still counts */
};

/* Sets binary, architecture, buildid and packaging, and removes those that it lacks. */
void binary_describe(const struct binary *binary, enum package_search search, struct meta *meta);

/* As uname -m spells it; NULL for a machine that is not known. */
const char *architecture_name(const GElf_Ehdr *header);

/*
 * How to get a stripped binary's symbols, as a phrase for the caller to free. Whoever is profiling
 * the binary is also told how to do without.
 */
char *package_debug_advice(const struct binary *binary, bool profiling);

#endif
