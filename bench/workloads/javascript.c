/* An interpreter: Duktape, compiled from the source in duktape-dev. Link with -lm. */
#include <duktape.h>
#include <stdlib.h>

#include "phases.h"

static double checksum;

static void evaluate(duk_context* engine, const char* script) {
  duk_eval_string(engine, script);
  checksum += duk_require_number(engine, -1);
  duk_pop(engine);
}

PHASE void phase_recursion(duk_context* engine) {
  evaluate(engine,
           "function queens(placed, side) {"
           "  if (placed.length == side) return 1;"
           "  var ways = 0;"
           "  for (var x = 0; x < side; ++x) {"
           "    var safe = placed.every(function (other, y) {"
           "      return other != x && Math.abs(other - x) != placed.length - y; });"
           "    if (safe) ways += queens(placed.concat(x), side);"
           "  }"
           "  return ways;"
           "}"
           "queens([], 10)");
}

PHASE void phase_objects(duk_context* engine) {
  evaluate(engine,
           "var people = [];"
           "for (var i = 0; i < size; ++i)"
           "  people.push({name: 'person ' + i * 7919 % 10007, age: i % 90, pets: [i, i + 1]});"
           "JSON.parse(JSON.stringify(people)).length");
}

PHASE void phase_sort(duk_context* engine) {
  evaluate(
      engine,
      "people.sort(function (a, b) { return a.pets[0] * 31 % 65537 - b.pets[0] * 31 % 65537; })"
      "[0].pets[0] % 65537"); /* The pivots are random, so ties end in any order. */
}

PHASE void phase_compile(duk_context* engine) {
  evaluate(engine,
           "var sum = 0;"
           "for (var i = 0; i < size / 4; ++i)"
           "  sum += new Function('x', 'if (x > 9) return x % 7 + ' + i + '; return -x;')(i);"
           "sum");
}

/* Each throw is a longjmp. */
PHASE void phase_exceptions(duk_context* engine) {
  evaluate(engine,
           "var caught = 0;"
           "people.forEach(function (person) {"
           "  try { JSON.parse(person.name); } catch (error) { caught += error.message.length; }"
           "});"
           "caught");
}

int main(int argc, char** argv) {
  duk_context* engine = duk_create_heap_default();
  duk_push_int(engine, argc > 1 ? atoi(argv[1]) : 80000);
  duk_put_global_string(engine, "size");
  RUN_PHASE(phase_recursion, engine);
  RUN_PHASE(phase_objects, engine);
  RUN_PHASE(phase_sort, engine);
  RUN_PHASE(phase_compile, engine);
  RUN_PHASE(phase_exceptions, engine);
  printf("%.0f\n", checksum);
  duk_destroy_heap(engine);
  return 0;
}
