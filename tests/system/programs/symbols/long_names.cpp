// Two functions whose names are over 100 KB long, and differ only at the end.
template <typename Left, typename Right>
struct Pair {};

template <int kDepth>
struct Nest {
  using Type = Pair<typename Nest<kDepth - 1>::Type, typename Nest<kDepth - 1>::Type>;
};
template <>
struct Nest<0> {
  using Type = int;
};

volatile int sink;

__attribute__((noinline)) void take(Nest<14>::Type* /*unused*/, int value) { sink = value; }
__attribute__((noinline)) void take(Nest<14>::Type* /*unused*/, char value) { sink = value + 1; }

int main() {
  take(nullptr, 1);
  take(nullptr, 'a');
}
