/* Start-up code for QEMU's Cortex-M boards. newlib's _start does the rest, and semihosting carries
 * printf and the exit status to the host. On a real board, use your vendor's instead. */
#include <stdint.h>
#include <stdlib.h>

enum { EXIT_FAULT = 70 };

#define STACK_TOP ((void *)0x20080000)
#define COPROCESSOR_ACCESS (*(volatile uint32_t *)0xE000ED88)

void _start(void);

static void reset(void) {
  COPROCESSOR_ACCESS |= 0xFU << 20; /* The floating-point unit and Helium are off after reset. */
  __asm__ volatile("dsb\n\tisb" ::: "memory");
  _start();
}

/* Every fault becomes a hard fault unless it is enabled. */
static void fault(void) { _Exit(EXIT_FAULT); }

__attribute__((section(".vectors"), used)) static const struct {
  void *stack_top;
  void (*reset)(void), (*non_maskable)(void), (*hard_fault)(void);
} vectors = {STACK_TOP, reset, fault, fault};
