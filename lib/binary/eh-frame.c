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

/* 0 for LEB128, which no linker can relocate, and for what is no encoding. */
static size_t encoded_size(const struct binary *binary, unsigned encoding)
{
	const size_t sizes[8] = {[DW_EH_PE_absptr] = binary_word_size(binary),
				 [DW_EH_PE_udata2] = 2,
				 [DW_EH_PE_udata4] = 4,
				 [DW_EH_PE_udata8] = 8};

	return sizes[encoding & 7];
}

static bool read_number(const struct binary *binary, struct bytes *bytes, unsigned encoding,
			uint64_t *value)
{
	const size_t size = encoded_size(binary, encoding);

	if (!size || size > (size_t)(bytes->end - bytes->at))
		return false;

	const uint64_t sign = encoding & DW_EH_PE_signed ? UINT64_C(1) << (8 * size - 1) : 0;

	*value = (load_word(bytes->at, size, binary_is_big_endian(binary)) ^ sign) - sign;
	bytes->at += size;
	return true;
}

/* libdw splits a CIE's augmentation from the rest, but does not say what it holds. */
static unsigned address_encoding(const struct binary *binary, const Dwarf_CIE *cie)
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

		if (*letter == 'R')
			return encoding;
		if (*letter == 'P' && !read_number(binary, &bytes, encoding, &personality))
			return DW_EH_PE_omit;
	}
	return DW_EH_PE_absptr;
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

	const unsigned encoding = address_encoding(binary, &common.cie), base = encoding & 0xf0;

	if ((base && base != DW_EH_PE_pcrel) ||
	    !read_number(binary, &bytes, encoding, &fde->address) ||
	    !read_number(binary, &bytes, encoding, &fde->size))
		return false;
	if (base)
		fde->address += section->address +
				(uint64_t)(entry->start - (const uint8_t *)section->data->d_buf);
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
