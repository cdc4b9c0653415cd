/* Code under labels that have no type, as hand-written assembly often leaves it. */
#include <stdio.h>

#ifdef __x86_64__
#define CALL(label) "call " label "\nret\n"
#else
#define CALL(label) "str x30, [sp, -16]!\nbl " label "\nldr x30, [sp], 16\nret\n"
#endif

void outer(void), pointed_to(void);
extern const unsigned table;

__asm__(".text\n.globl outer\nouter:\n" CALL("inner") "inner: ret\n.annobin_padding.c_end: nop\n");
#ifdef DOUBTFUL
__asm__(".text\npointed_to: ret\n.balign 4\ntable: .long 0x11111111\n");
#endif

int main(void)
{
	outer();
#ifdef DOUBTFUL
	void (*volatile pointer)(void) = pointed_to;

	pointer();
	printf("%x\n", table);
#endif
	return 0;
}
