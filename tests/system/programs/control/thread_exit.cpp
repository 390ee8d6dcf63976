#include "thread_exit.c"
