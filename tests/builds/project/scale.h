/* A small GPU library, to be built in every way that real ones are. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* Multiplies `count` values by three and adds one. `overrun` starts that many threads too many. */
int scale(int* values, int count, int overrun);

#ifdef __cplusplus
}
#endif
