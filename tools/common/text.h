/* Users' text, which may hold any bytes. */
#ifndef TOOLS_TEXT_H
#define TOOLS_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* The length of the UTF-8 character that `text` begins with, or 0 if it is malformed. */
size_t utf8_decode(const char *text, uint32_t *code);

/* Whether a terminal would act on the character, in place of showing it. */
bool is_control(uint32_t code);

/* Prints control characters and malformed bytes as \xNN. Use it for every file name. */
void print_safely(FILE *stream, const char *text);
/* The same for the first character alone. Returns the bytes that it took. */
size_t print_character(FILE *stream, const char *text);

#endif
