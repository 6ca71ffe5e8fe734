/* Opens NVIDIA's driver by name, makes a call that needs no GPU, and prints the file that answered. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    void *symbol = library ? dlsym(library, "cuGetErrorName") : NULL;
    if (!symbol) {
        fprintf(stderr, "%s\n", dlerror());
        return 1;
    }
    int (*error_name)(int, const char **) = symbol;
    const char *name = "";
    if (error_name(0, &name) != 0 || strcmp(name, "CUDA_SUCCESS") != 0) {
        fprintf(stderr, "cuGetErrorName(0) gave \"%s\"\n", name);
        return 1;
    }
    Dl_info found;
    char *path = dladdr(symbol, &found) ? realpath(found.dli_fname, NULL) : NULL;
    return !path || puts(path) < 0;
}
