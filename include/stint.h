/* Scopes, marks and counters for the stint profiler, in C and C++.
 *
 * Build with `stint cc`. Without a recording under way each macro costs one test of a pointer;
 * with STINT_DISABLE defined it compiles to nothing and its arguments are not evaluated.
 *
 * A name is a string literal or any C string made at run time, which is copied. */
#ifndef STINT_H
#define STINT_H

#ifdef STINT_DISABLE

#define STINT_SCOPE(name) ((void)sizeof(name))
#define STINT_BEGIN(name) ((void)sizeof(name))
#define STINT_END() ((void)0)
#define STINT_SCOPE_NUMBER(name, number) ((void)sizeof(name), (void)sizeof(number))
#define STINT_SCOPE_TEXT(name, text) ((void)sizeof(name), (void)sizeof(text))
#define STINT_BEGIN_NUMBER(name, number) ((void)sizeof(name), (void)sizeof(number))
#define STINT_BEGIN_TEXT(name, text) ((void)sizeof(name), (void)sizeof(text))
#define STINT_SNAPSHOT() ((void)0)
#define STINT_PAUSE() ((void)0)
#define STINT_RESUME() ((void)0)
#define STINT_RESET() ((void)0)
#define STINT_MARK(name) ((void)sizeof(name))
#define STINT_COUNTER(name, value) ((void)sizeof(name), (void)sizeof(value))

#else

/* Times the rest of the enclosing block. */
#define STINT_SCOPE(name) STINT_SCOPE_AT_(name, (void)0, __COUNTER__)
/* Times until the matching STINT_END on this thread, which may lie in another function. */
#define STINT_BEGIN(name) stint_begin_(STINT_NAME_(name), STINT_NULL_)
#define STINT_END() stint_end_(STINT_NULL_)
/* Notes a point in time. */
#define STINT_MARK(name) stint_mark_(STINT_NAME_(name))
/* Notes the current value of something. */
#define STINT_COUNTER(name, value) stint_counter_(STINT_NAME_(name), STINT_DOUBLE_(value))

/* Scopes that carry a whole number, or up to 64 bytes of text, such as a request's id. It shows in
 * a timeline, and does not split the scope's row. */
#define STINT_SCOPE_NUMBER(name, number) STINT_SCOPE_AT_(name, STINT_NUMBER_(number), __COUNTER__)
#define STINT_SCOPE_TEXT(name, text) STINT_SCOPE_AT_(name, stint_text_(text), __COUNTER__)
#define STINT_BEGIN_NUMBER(name, number) (STINT_NUMBER_(number), STINT_BEGIN(name))
#define STINT_BEGIN_TEXT(name, text) (stint_text_(text), STINT_BEGIN(name))

/* These act on the whole run. Only the calling thread waits until they are done. */
/* Saves what has been recorded so far to a numbered file. */
#define STINT_SNAPSHOT() stint_request_(0)
#define STINT_PAUSE() stint_request_(1)
#define STINT_RESUME() stint_request_(2)
/* Forgets what has been recorded so far, such as a warm-up. */
#define STINT_RESET() stint_request_(3)

/* Everything below is private. */

#ifdef __cplusplus
extern "C" {
#define STINT_DOUBLE_(value) static_cast<double>(value)
#define STINT_NUMBER_(value) stint_number_(static_cast<long>(value))
#define STINT_NULL_ __null
#else
#define STINT_DOUBLE_(value) ((double)(value))
#define STINT_NUMBER_(value) stint_number_((long)(value))
#define STINT_NULL_ ((void*)0)
#endif

/* Filled in by the runtime, if there is one. Members are only ever added at the end. */
struct stint_calls_ {
  void (*begin)(const char* name, int is_literal, void* block);
  void (*end)(const void* block);
  void (*mark)(const char* name, int is_literal);
  void (*counter)(const char* name, int is_literal, double value);
  void (*detail)(const char* text, long number); /* For the next scope. Null text means number. */
  void (*request)(int kind);
};
extern struct stint_calls_ stint_runtime_ __attribute__((visibility("hidden")));

/* clang's checks of indirect calls know only the program's own functions. */
#ifdef __clang__
#define STINT_UNCHECKED_ __attribute__((no_sanitize("cfi-icall", "function")))
#else
#define STINT_UNCHECKED_
#endif
#define STINT_INLINE_                \
  extern __inline__ STINT_UNCHECKED_ \
      __attribute__((gnu_inline, always_inline, no_instrument_function, artificial))
/* The runtime finds a literal by its address, which is quicker than reading it. */
#define STINT_NAME_(name) (name), __builtin_constant_p(name)
#define STINT_SCOPE_AT_(name, detail, id) STINT_SCOPE_NAMED_(name, detail, id)
#define STINT_SCOPE_NAMED_(name, detail, id)                                 \
  char stint_block_##id __attribute__((cleanup(stint_end_block_), unused)) = \
      (detail, stint_begin_(STINT_NAME_(name), &stint_block_##id), '\0')
/* The runtime reads the caller's stack pointer, so these must not become tail calls. */
#define STINT_NO_TAIL_CALL_() __asm__ __volatile__("")

STINT_INLINE_ void stint_begin_(const char* name, int is_literal, void* block) {
  if (stint_runtime_.begin) stint_runtime_.begin(name, is_literal, block);
  STINT_NO_TAIL_CALL_();
}

STINT_INLINE_ void stint_end_(const void* block) {
  if (stint_runtime_.end) stint_runtime_.end(block);
  STINT_NO_TAIL_CALL_();
}

STINT_INLINE_ void stint_end_block_(const char* block) { stint_end_(block); }

STINT_INLINE_ void stint_mark_(const char* name, int is_literal) {
  if (stint_runtime_.mark) stint_runtime_.mark(name, is_literal);
}

STINT_INLINE_ void stint_counter_(const char* name, int is_literal, double value) {
  if (stint_runtime_.counter) stint_runtime_.counter(name, is_literal, value);
}

STINT_INLINE_ void stint_number_(long number) {
  if (stint_runtime_.detail) stint_runtime_.detail(STINT_NULL_, number);
}

STINT_INLINE_ void stint_text_(const char* text) {
  if (stint_runtime_.detail && text) stint_runtime_.detail(text, 0);
}

STINT_INLINE_ void stint_request_(int kind) {
  if (stint_runtime_.request) stint_runtime_.request(kind);
}

#ifdef __cplusplus
}
#endif

#endif /* STINT_DISABLE */
#endif /* STINT_H */
