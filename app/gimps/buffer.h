/* The old name of buffer.h. */
#include <buffer.h>
