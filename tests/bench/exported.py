"""Times a policy's exported C."""

from pathlib import Path

from tests.bench.harness import MYNA, ROOT, timed

TIMER = """
#include <stdio.h>
#include <time.h>
#include "policy.h"
int main(void) {
  float x[POLICY_OBSERVATION_SIZE], u[POLICY_ACTION_SIZE], sum = 0;
  const clock_t start = clock();
  for (int i = 0; i < 200000; ++i) {
    for (int j = 0; j < POLICY_OBSERVATION_SIZE; ++j) x[j] = (float)((i + 7 * j) % 101 - 50) / 25;
    policy_act(x, u);
    sum += u[0];
  }
  printf("%g %g", (double)(clock() - start) / CLOCKS_PER_SEC / 200000, sum);
}
"""


def seconds_in_c(run: Path) -> float:
    """For one action, at -O2."""
    timed([MYNA, "export", run, "--format=c", "--out", run / "policy.h"])
    (run / "timer.c").write_text(TIMER)
    timed([ROOT / "dev", "cc", "-std=c99", "-O2", run / "timer.c", "-lm", "-o", run / "timer"])
    return min(float(timed([run / "timer"]).output.split()[0]) for _ in range(3))
