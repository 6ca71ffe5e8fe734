/* Prints the version of the header, and then that of the library. */
#include <amdrt.h>
#include <stdio.h>

int main(void) {
    printf("%d.%d.%d\n", AMDRT_VERSION_MAJOR, AMDRT_VERSION_MINOR, AMDRT_VERSION_PATCH);
    printf("%s\n", amdrt_version());
    return 0;
}
