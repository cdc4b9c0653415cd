/* The numbers in /proc/PID/stat. */
#ifndef BASE_PROCESS_STAT_H
#define BASE_PROCESS_STAT_H

#include <stdint.h>
#include <sys/types.h>

/* The field is numbered as in proc(5). 0 if it cannot be read. */
uint64_t process_stat_number(pid_t process, int field);

#endif
