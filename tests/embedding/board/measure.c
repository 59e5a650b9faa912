/* Scores ROWS rows, and prints the timer's ticks, the stack's bytes, and each result's bits.
   rows.h gives ROWS, WIDTH, the types `input` and `output`, and `rows`. */
#include "rows.h"

#define TIMER ((volatile unsigned *)0x40000000) /* control, value, reload; it counts down */
#define PAINT 0xA5A5A5A5u
#define DEPTH 8192

void semihost(int operation, const void *argument);
output score(const input *x);

static void print(unsigned value)
{
    char text[10] = "00000000\n";
    for (int i = 7; i >= 0; i--, value >>= 4) text[i] = "0123456789abcdef"[value & 15];
    semihost(4, text);
}

int main(void)
{
    static output results[ROWS];
    volatile unsigned *stack;
    __asm__("mov %0, sp" : "=r"(stack));
    for (int i = 1; i <= DEPTH; i++) stack[-i] = PAINT;
    TIMER[1] = TIMER[2] = ~0u, TIMER[0] = 1;
    for (int i = 0; i < ROWS; i++) results[i] = score(rows + i * WIDTH);
    unsigned ticks = ~TIMER[1];
    int used = DEPTH;
    while (used && stack[-used] == PAINT) used--;
    print(ticks), print(4 * used);
    for (unsigned i = 0; i < sizeof results / 4; i++) print(((const unsigned *)results)[i]);
    return 0;
}
