/*
 * An ELF program or library of any class and byte order: its functions, segments and build-id.
 * Addresses are link-time addresses. This needs libelf alone; binary/debuginfo.h finds the symbols
 * of stripped files.
 */
#ifndef BINARY_BINARY_H
#define BINARY_BINARY_H

#include <gelf.h>

#include "base/diag.h"
#include "base/names.h"

struct symbol {
	uint64_t address;   /* of the code: no Thumb bit, and no ppc64 descriptor */
	uint64_t size;	    /* for a function whose symbol has none, up to the next one */
	const char *name;   /* without a version */
	unsigned char type; /* STT_NOTYPE is a label in code, and may well be data */
	bool local, versioned, sized;
};

struct segment {
	uint64_t address, offset, file_size, memory_size;
	bool executable;
};

enum symbol_source {
	SYMBOLS_DYNAMIC, /* .dynsym, which has only what is exported; or nothing */
	SYMBOLS_OWN,
	SYMBOLS_DEBUG_FILE,
	SYMBOLS_DEBUG_DATA,
};

struct binary {
	char *path;
	Elf *elf;
	GElf_Ehdr header;
	const unsigned char *image; /* the whole file */
	size_t image_size;
	char *build_id;	    /* in hex; or NULL */
	char *package_note; /* the JSON text of .note.package; or NULL */
	struct segment *segments;
	size_t segment_count;

	enum symbol_source symbol_source;
	char *debug_path;		      /* the separate debug file, if one was found */
	const char *const *debug_directories; /* borrowed, for binary/debug-directories.h */
	/* Every symbol in code, by address, with the preferred one of each address first. */
	struct symbol *symbols;
	size_t symbol_count, symbol_capacity;
	/* One symbol for each address, without the labels that lie inside a function. */
	struct symbol *functions;
	size_t function_count;
	uint32_t *outermost; /* for each function, which of those up to it ends last */
	/* The first function of each 2^bucket_shift bytes: a search of them all is slow. */
	uint32_t *buckets;
	size_t bucket_count;
	unsigned bucket_shift;
	struct names symbol_names;

	/* A link in progress has no file, but its linker may know where a function's calls go. */
	size_t (*find_targets)(void *data, const struct symbol *function, const uint64_t **targets);
	void *linker_data;
};

/* ARM's and RISC-V's markers of code and data, annobin's, and an assembler's own labels. */
bool symbol_is_marker(const char *name);
/* mold gives each stub a symbol, f$plt or f$pltgot, but no link could order it. */
bool symbol_is_plt_stub(const struct symbol *function);

/* Reads the file's own symbols too. On failure nothing is left to release. */
bool binary_open(struct binary *binary, const char *path, struct error *error);
/*
 * The same for an image that the caller keeps until binary_release, and libelf may write to.
 * An object has no functions until relocatable_init.
 */
bool binary_from_memory(struct binary *binary, const char *name, void *image, size_t size,
			struct error *error);
/* Harmless on a zeroed binary. */
void binary_release(struct binary *binary);

static inline bool binary_is_big_endian(const struct binary *binary)
{
	return binary->header.e_ident[EI_DATA] == ELFDATA2MSB;
}

static inline size_t binary_word_size(const struct binary *binary)
{
	return binary->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
}

/* A pointer to code, without the bit that selects Thumb or microMIPS. */
static inline uint64_t binary_code_address(const struct binary *binary, uint64_t pointer)
{
	return pointer & ~(uint64_t)(binary->header.e_machine == EM_ARM ||
				     binary->header.e_machine == EM_MIPS);
}

/* The function that holds the address, or NULL. Assembly code can have one inside another. */
const struct symbol *binary_function_at(const struct binary *binary, uint64_t address);
/* NULL if no function starts exactly there. */
const struct symbol *binary_function_starting_at(const struct binary *binary, uint64_t address);
/* The last function to start at or before the address if it holds it, or else the one after. */
const struct symbol *binary_function_from(const struct binary *binary, uint64_t address);
/* Whether an executable segment holds the address. */
bool binary_has_code_at(const struct binary *binary, uint64_t address);
/* The address of a file offset, if an executable segment holds it. */
bool binary_address_of_offset(const struct binary *binary, uint64_t offset, uint64_t *address);
/* The file's bytes from an address to the end of its segment, or NULL. */
const unsigned char *binary_bytes(const struct binary *binary, uint64_t address, size_t *length);
/* The first section of that name, with its header; or NULL. */
Elf_Scn *binary_section(const struct binary *binary, const char *name, GElf_Shdr *header);

#endif
