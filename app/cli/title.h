/* The command line that `ps` shows. */
#ifndef APP_CLI_TITLE_H
#define APP_CLI_TITLE_H

/* Call it with main's arguments, before getopt reorders them. */
void title_remember(int argc, char **argv);

/* Erases every argument after `last_kept`, which is one of them, and shows as much of the text as
 * fits in their place. */
void title_rewrite(const char *last_kept, const char *text);

#endif
