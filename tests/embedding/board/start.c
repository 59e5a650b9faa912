/* Runs main on the emulated board, and hands its result to QEMU as the exit status. */
extern char stack_top[];
int main(void);

void semihost(int operation, const void *argument)
{
    register int r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

static void leave(int status)
{
    const int reason[] = {0x20026, status}; /* the application has exited */
    semihost(0x20, reason);
}

static void fault(void) { leave(99); }

void reset(void)
{
    *(volatile unsigned *)0xE000ED88 |= 0xFu << 20; /* turn the FPU on */
    __asm__ volatile("dsb; isb");
    leave(main());
}

__attribute__((section(".vectors"), used)) static const struct {
    char *stack;
    void (*handlers[3])(void);
} vectors = {stack_top, {reset, fault, fault}};
