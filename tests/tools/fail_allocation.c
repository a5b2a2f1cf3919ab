// Preloaded into the program, makes its allocation number $FAIL_ALLOCATION fail, counting from 1.
// If it makes fewer, it says "unfailed" at its end.
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *libc_malloc(size_t size) __asm__("__libc_malloc");
void *libc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *libc_realloc(void *old, size_t size) __asm__("__libc_realloc");

static atomic_long countdown;

__attribute__((constructor)) static void start(void) {
    const char *number = getenv("FAIL_ALLOCATION");
    countdown = number ? strtol(number, NULL, 10) : 0;
    unsetenv("LD_PRELOAD"); // spares ffmpeg
}

__attribute__((destructor)) static void end(void) {
    if (countdown > 0)
        fputs("unfailed\n", stderr);
}

// OpenMP and the loader end the process if theirs fail, which no caller can prevent.
static bool fails(const void *caller) {
    Dl_info about;
    if (countdown <= 0 || !dladdr(caller, &about) || strstr(about.dli_fname, "omp.so") ||
        strstr(about.dli_fname, "ld-linux") || --countdown != 0)
        return false;
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size) { return fails(__builtin_return_address(0)) ? NULL : libc_malloc(size); }

void *calloc(size_t nmemb, size_t size) {
    return fails(__builtin_return_address(0)) ? NULL : libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size) {
    return fails(__builtin_return_address(0)) ? NULL : libc_realloc(ptr, size);
}
