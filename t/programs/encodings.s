# Instructions of awkward lengths. Each holds bytes that would swallow the call after it, were
# the instruction taken for shorter than it is.
	.macro then_call instruction:vararg
	\instruction
	call callee\@
	.pushsection .text.callees, "ax"
	.type callee\@, @function
callee\@:
	ret
	.popsection
	.endm

	.text
	.globl caller
	.type caller, @function
caller:
	then_call movabs $0xb8b8b8b8b8b8b8b8, %r9
	then_call movabs 0xb8b8b8b8b8b8b8b8, %eax
	then_call addr32 mov 0x38b8b8b8, %eax
	then_call movw $0xb8b8, 0x38b8b8b8(%rax, %rbx, 4)
	then_call mov 0x38b8b8b8(, %rbx, 8), %eax
	then_call mov -72(%rsp), %eax
	then_call mov 0x38b8b8b8(%rip), %eax
	then_call testb $0xb8, (%rax)
	then_call testw $0xb8b8, (%rax)
	then_call testq $-0x47474748, (%rax)
	then_call notb (%rax)
	then_call negl (%rax)
	then_call enter $0xb8b8, $0xb8
	then_call ret $0xb8b8
	then_call popq -72(%rax)
	then_call lock cmpxchg16b %fs:-72(%rax)
	then_call endbr64
	then_call fldt -72(%rax)
	then_call pshufd $0xb8, %xmm0, %xmm1
	then_call pshufb -72(%rax), %xmm1
	then_call palignr $0xb8, %xmm0, %xmm1
	then_call vzeroupper
	then_call vpshufd $0xb8, %ymm0, %ymm1
	then_call vpermq $0xb8, -72(%r8), %ymm1
	then_call vfmadd231ps -72(%r8), %ymm1, %ymm2
	then_call vpternlogd $0xb8, 0x38b8b8b8(%r8), %zmm1, %zmm2
	then_call vaddph 0x38b8b8b8(%r8), %zmm1, %zmm2
	then_call vprotb $0xb8, %xmm0, %xmm1
	then_call bextr $0xb8b8b8b8, %eax, %ebx
	then_call pfadd -72(%rax), %mm0
	# These bytes spell a short jump to the next function.
	mov $0x03eb, %eax
	ret
	.size caller, . - caller
	.type decoy, @function
decoy:
	jne caller_end
	ret
	.type caller_end, @function
caller_end:
	ret
