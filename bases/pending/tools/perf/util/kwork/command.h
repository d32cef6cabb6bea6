#include <stdbool.h>
int kwork__report_main(int argc, const char **argv, const char *classes, bool force);
int kwork__latency_main(int argc, const char **argv, const char *classes, bool force);
