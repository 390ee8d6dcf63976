extern volatile int sink;

__attribute__((noinline)) static void helper(int amount) { sink *= amount; }

__attribute__((noinline)) void other(void) {
  for (int call = 0; call < 7; ++call) helper(3);
}
