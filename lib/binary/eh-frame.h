/* The address ranges that .eh_frame describes, which survive stripping. */
#ifndef BINARY_EH_FRAME_H
#define BINARY_EH_FRAME_H

#include "binary/binary.h"

/* Most often a function or a cold part, but a whole PLT is one too. */
struct fde {
	uint64_t address, size;
	uint64_t lsda;	   /* the address of its language-specific data area; or 0 */
	bool signal_frame; /* it starts a byte before its code, perhaps inside an instruction */
};

/* In the file's order, for the caller to free. Those that cannot be decoded are left out. */
struct fde *eh_frame_read(const struct binary *binary, size_t *count);
/* Where exceptions resume the code, for the caller to free. An address may repeat. */
uint64_t *eh_frame_landing_pads(const struct binary *binary, const struct fde *fde, size_t *count);

#endif
