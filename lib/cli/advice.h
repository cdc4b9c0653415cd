/* Naming the right command for an input that was meant for another. */
#ifndef CLI_ADVICE_H
#define CLI_ADVICE_H

#include "base/input.h"

input_adviser advice_for_input;

#endif
