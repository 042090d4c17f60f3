/* Preloaded, it makes every flock fail with the error number in FLOCK_ERRNO, as DVS and NFS do. */
#include <errno.h>
#include <stdlib.h>

int flock(int file, int operation) {
  (void)file;
  (void)operation;
  const char* number = getenv("FLOCK_ERRNO");
  errno = number == NULL ? ENOLCK : (int)strtol(number, NULL, 10);
  return -1;
}
