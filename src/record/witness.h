/* What the launcher asks the witness, on its standard input. The answer is one bool. */
#pragma once

struct WitnessQuestion {
  int signal;      /* Is this one pending? It is then taken, */
  int sender;      /* and counts if this process sent it. */
  int patience_ms; /* How long it may yet take to come. */
};
