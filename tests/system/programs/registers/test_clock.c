/* Makes the cycle counter trap, and answers in its place. */
#define _GNU_SOURCE
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <ucontext.h>
#include <x86intrin.h>

#include "probe.h"

static volatile uint64_t reading;
static volatile uint64_t step;

UNHOOKED static void answer(int number, siginfo_t* info, void* context) {
  (void)number, (void)info;
  greg_t* registers = ((ucontext_t*)context)->uc_mcontext.gregs;
  reading = reading + step;
  registers[REG_RAX] = (uint32_t)reading;
  registers[REG_RDX] = (greg_t)(reading >> 32);
  registers[REG_RIP] += 2;
}

KEEP void inner(void) { EFFECT(); }
KEEP void equal_readings(void) {
  inner();
  EFFECT();
}
KEEP void step_back(void) {
  reading = reading - 1000000000;
  inner();
  EFFECT();
}
KEEP void nap(void) {
  for (int cpu = 0; cpu < 2; ++cpu) {
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    sched_setaffinity(0, sizeof(only), &only);
    usleep(50000);
  }
}

int main(int argc, char** argv) {
  if (MODE("faulty")) {
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = answer, .sa_flags = SA_SIGINFO}, NULL);
    reading = __rdtsc();
    prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
    equal_readings();
    step = 100;
    step_back();
    prctl(PR_SET_TSC, PR_TSC_ENABLE);
  } else {
    nap();
  }
  return 0;
}
