/* A key-value server on loopback, and a client that loads it with one request after another.
 * Usage: server REQUESTS            serves, and starts the client that $CLIENT names
 *        server REQUESTS PORT       prints the mean and the 99.9th percentile in microseconds */
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../workloads/phases.h"

#define KEYS_PER_REQUEST 200
#define SLOTS 65536
#define MESSAGE_BYTES (KEYS_PER_REQUEST * 8)

static unsigned table[SLOTS];

PHASE unsigned hash_key(const char* key) {
  unsigned hash = 2166136261u;
  for (int i = 0; i < 8; ++i) hash = (hash ^ (unsigned char)key[i]) * 16777619u;
  return hash;
}

PHASE unsigned look_up(const char* key) { return ++table[hash_key(key) % SLOTS]; }

PHASE void format_value(char* out, unsigned value) { snprintf(out, 8, "%7u", value % 1000000); }

PHASE void answer(char* message) {
  for (int key = 0; key < KEYS_PER_REQUEST; ++key) {
    format_value(message + 8 * key, look_up(message + 8 * key));
  }
}

PHASE int serve_one(int connection) {
  char message[MESSAGE_BYTES];
  if (recv(connection, message, sizeof message, MSG_WAITALL) != sizeof message) return 0;
  answer(message);
  return send(connection, message, sizeof message, 0) == sizeof message;
}

static double microseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e6 + time.tv_nsec / 1e3;
}

static int ascending(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

static int load(int connection, long requests) {
  double* latencies = calloc(requests, sizeof(double));
  double sum = 0;
  char message[MESSAGE_BYTES];
  for (long request = -requests / 10; request < requests; ++request) {
    for (size_t i = 0; i < sizeof message; ++i) message[i] = (char)(request * 31 + i * 7);
    const double start = microseconds();
    send(connection, message, sizeof message, 0);
    if (recv(connection, message, sizeof message, MSG_WAITALL) != sizeof message) return 1;
    if (request >= 0) sum += latencies[request] = microseconds() - start;
  }
  qsort(latencies, requests, sizeof(double), ascending);
  printf("%f %f\n", sum / requests, latencies[requests * 999 / 1000]);
  return 0;
}

int main(int argc, char** argv) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  const int own = socket(AF_INET, SOCK_STREAM, 0);
  const int yes = 1;
  setsockopt(own, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
  if (argc > 2) {
    address.sin_port = htons(atoi(argv[2]));
    return connect(own, (struct sockaddr*)&address, size) != 0 || load(own, atol(argv[1]));
  }

  if (bind(own, (struct sockaddr*)&address, size) != 0 || listen(own, 1) != 0) return 1;
  getsockname(own, (struct sockaddr*)&address, &size);
  char port[8];
  snprintf(port, sizeof port, "%d", ntohs(address.sin_port));
  if (fork() == 0) {
    /* With no environment, the client is not recorded. */
    execle(getenv("CLIENT"), "client", argv[1], port, (char*)NULL, (char*[]){NULL});
    return 1;
  }
  const int connection = accept(own, NULL, NULL);
  while (serve_one(connection)) {
  }
  int status = 1;
  wait(&status);
  return status != 0;
}
