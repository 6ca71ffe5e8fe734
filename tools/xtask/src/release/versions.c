/* Prints each version that the header and the library state. */
#include <amdrt.h>
#include <stdio.h>

static void print_number(unsigned version) {
    printf("%u.%u.%u\n", version / 1000000, version / 1000 % 1000, version % 1000);
}

int main(void) {
    printf("%d.%d.%d\n", AMDRT_VERSION_MAJOR, AMDRT_VERSION_MINOR, AMDRT_VERSION_PATCH);
    print_number(AMDRT_VERSION);
    puts(AMDRT_VERSION_STRING);
    print_number(amdrt_version());
    puts(amdrt_version_string());
    return 0;
}
