#include "binary/eh-frame.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/alloc.h"
#include "base/number.h"

struct section {
	const struct binary *binary;
	Elf_Data *data;
	uint64_t address;
};

struct bytes {
	const uint8_t *at, *end;
};

/* 0 for LEB128, and for what is no encoding. */
static size_t encoded_size(const struct binary *binary, unsigned encoding)
{
	const size_t sizes[8] = {[DW_EH_PE_absptr] = binary_word_size(binary),
				 [DW_EH_PE_udata2] = 2,
				 [DW_EH_PE_udata4] = 4,
				 [DW_EH_PE_udata8] = 8};

	return sizes[encoding & 7];
}

static bool read_byte(struct bytes *bytes, uint64_t *value)
{
	if (bytes->at == bytes->end)
		return false;
	*value = *bytes->at++;
	return true;
}

static bool read_uleb128(struct bytes *bytes, uint64_t *value)
{
	*value = 0;
	for (unsigned shift = 0; shift < 64 && bytes->at < bytes->end; shift += 7) {
		*value |= (uint64_t)(*bytes->at & 0x7f) << shift;
		if (*bytes->at++ < 0x80)
			return true;
	}
	return false;
}

static bool read_number(const struct binary *binary, struct bytes *bytes, unsigned encoding,
			uint64_t *value)
{
	const size_t size = encoded_size(binary, encoding);

	if (encoding == DW_EH_PE_uleb128)
		return read_uleb128(bytes, value);
	if (!size || size > (size_t)(bytes->end - bytes->at))
		return false;

	const uint64_t sign = encoding & DW_EH_PE_signed ? UINT64_C(1) << (8 * size - 1) : 0;

	*value = (load_word(bytes->at, size, binary_is_big_endian(binary)) ^ sign) - sign;
	bytes->at += size;
	return true;
}

/* The bias turns a place in memory into its address. A null pointer stays null. */
static bool read_pointer(const struct binary *binary, struct bytes *bytes, unsigned encoding,
			 uint64_t bias, uint64_t *value)
{
	const uint64_t place = (uintptr_t)bytes->at + bias;
	const unsigned base = encoding & 0xf0;

	if ((base && base != DW_EH_PE_pcrel) || !read_number(binary, bytes, encoding, value))
		return false;
	*value += base && *value ? place : 0;
	return true;
}

/*
 * libdw splits a CIE's augmentation from the rest, but does not say what it holds. The letter R
 * stands for the encoding of code addresses, and L for that of the LSDA's.
 */
static unsigned encoding_of(const struct binary *binary, const Dwarf_CIE *cie, char wanted)
{
	struct bytes bytes = {cie->augmentation_data,
			      cie->augmentation_data + cie->augmentation_data_size};
	uint64_t personality;

	for (const char *letter = cie->augmentation; *letter; letter++) {
		if (!strchr("LPR", *letter))
			continue;
		if (bytes.at == bytes.end)
			return DW_EH_PE_omit;

		const unsigned encoding = *bytes.at++;

		if (*letter == wanted)
			return encoding;
		if (*letter == 'P' && !read_number(binary, &bytes, encoding, &personality))
			return DW_EH_PE_omit;
	}
	return wanted == 'R' ? DW_EH_PE_absptr : DW_EH_PE_omit;
}

static int read_entry(const struct section *section, Dwarf_Off offset, Dwarf_Off *next,
		      Dwarf_CFI_Entry *entry)
{
	return dwarf_next_cfi(section->binary->header.e_ident, section->data, true, offset, next,
			      entry);
}

static bool decode(const struct section *section, const Dwarf_FDE *entry, struct fde *fde)
{
	const struct binary *binary = section->binary;
	struct bytes bytes = {entry->start, entry->end};
	Dwarf_CFI_Entry common;
	Dwarf_Off next;

	if (read_entry(section, entry->CIE_pointer, &next, &common) != 0 ||
	    !dwarf_cfi_cie_p(&common) || !common.cie.augmentation_data)
		return false;

	const unsigned encoding = encoding_of(binary, &common.cie, 'R');
	const uint64_t bias = section->address - (uintptr_t)section->data->d_buf;
	uint64_t augmentation_size;

	if (!read_pointer(binary, &bytes, encoding, bias, &fde->address) ||
	    !read_number(binary, &bytes, encoding, &fde->size))
		return false;
	if (!read_uleb128(&bytes, &augmentation_size) ||
	    !read_pointer(binary, &bytes, encoding_of(binary, &common.cie, 'L'), bias, &fde->lsda))
		fde->lsda = 0;
	fde->signal_frame = strchr(common.cie.augmentation, 'S');
	return true;
}

struct fde *eh_frame_read(const struct binary *binary, size_t *count)
{
	GElf_Shdr header = {0};
	Elf_Data *data = elf_rawdata(binary_section(binary, ".eh_frame", &header), NULL);
	const struct section section = {binary, data, header.sh_addr};
	struct fde *fdes = NULL;
	size_t capacity = 0;
	Dwarf_CFI_Entry entry;

	*count = 0;
	for (Dwarf_Off at = 0; data && data->d_buf && read_entry(&section, at, &at, &entry) == 0;) {
		GROW(fdes, capacity, *count + 1);
		*count += !dwarf_cfi_cie_p(&entry) && decode(&section, &entry.fde, &fdes[*count]);
	}
	return fdes;
}

/* Leaves the bytes of the call-site table, and gives the address that landing pads count from. */
static bool read_lsda_header(const struct binary *binary, const struct fde *fde,
			     struct bytes *bytes, uint64_t *base, uint64_t *site_encoding)
{
	const uint64_t bias = fde->lsda - (uintptr_t)bytes->at;
	uint64_t encoding, types, length;

	*base = fde->address;
	if (!read_byte(bytes, &encoding) ||
	    (encoding != DW_EH_PE_omit &&
	     !read_pointer(binary, bytes, (unsigned)encoding, bias, base)) ||
	    !read_byte(bytes, &encoding) ||
	    (encoding != DW_EH_PE_omit && !read_uleb128(bytes, &types)) ||
	    !read_byte(bytes, site_encoding) || !read_uleb128(bytes, &length) ||
	    length > (size_t)(bytes->end - bytes->at))
		return false;
	bytes->end = bytes->at + length;
	return true;
}

uint64_t *eh_frame_landing_pads(const struct binary *binary, const struct fde *fde, size_t *count)
{
	size_t length, capacity = 0;
	const uint8_t *lsda = fde->lsda ? binary_bytes(binary, fde->lsda, &length) : NULL;
	struct bytes bytes = {lsda, lsda ? lsda + length : NULL};
	uint64_t *pads = NULL, base, encoding, start, size, pad, action;

	*count = 0;
	if (!read_lsda_header(binary, fde, &bytes, &base, &encoding))
		return NULL;
	/* When clang splits a function, one part's table is said to reach over the next one's. */
	for (uint64_t end = 0;
	     read_number(binary, &bytes, (unsigned)encoding, &start) &&
	     read_number(binary, &bytes, (unsigned)encoding, &size) &&
	     read_number(binary, &bytes, (unsigned)encoding, &pad) &&
	     read_uleb128(&bytes, &action) && start >= end && start + size <= fde->size;
	     end = start + size) {
		GROW(pads, capacity, *count + 1);
		if (pad)
			pads[(*count)++] = base + pad;
	}
	return pads;
}
