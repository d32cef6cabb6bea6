int lock_record__args(int *argc, const char ***argv);
