/*
 * What a command does to its own process, and a library may not. Linking this is enough: warnings
 * then go to standard error, a lack of memory exits, signals spare temporary output files, and
 * input that was meant for another command is refused with that command's name.
 */
#ifndef CLI_PROCESS_H
#define CLI_PROCESS_H

/* The name that starts each line on standard error. */
void cli_set_program(const char *name);

#endif
