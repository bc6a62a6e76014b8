/* Calls the library rightly, or with any argument makes it overrun its buffer. */
#include <stdio.h>

#include "scale.h"

int main(int argc, char** argv) {
  int values[] = {1, 2, 3};
  (void)argv;
  if (scale(values, 3, argc - 1) != 0) return 3;
  printf("%d %d %d\n", values[0], values[1], values[2]);
  return 0;
}
