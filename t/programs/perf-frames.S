/* AArch64 frames whose layout a test can write down. It is never run. */
	.text
	.macro function name
	.globl \name
	.type \name, %function
\name:
	.endm

function _start
	.cfi_startproc
	.cfi_undefined x30
	bl	signs
	.globl	in_start
in_start:
	nop
	.cfi_endproc
	.size	_start, . - _start

/* It signs its return address, and calls through a register. */
function signs
	.cfi_startproc
	hint	25
	.cfi_negate_ra_state
	str	x30, [sp, -32]!
	.cfi_def_cfa_offset 32
	.cfi_offset x30, -32
	blr	x0
	.globl	in_signs
in_signs:
	nop
	.cfi_endproc
	.size	signs, . - signs

/* It has no frame, so its return address stays in x30. */
function frameless
	.cfi_startproc
	nop
	ret
	.cfi_endproc
	.size	frameless, . - frameless
