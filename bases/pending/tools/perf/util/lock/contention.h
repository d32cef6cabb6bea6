#include <stdbool.h>
int lock_contention__main(int argc, const char **argv, const char *output, bool force);
