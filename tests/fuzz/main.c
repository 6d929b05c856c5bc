/* libFuzzer's entry points: fuzzer --target=NAME [libFuzzer's options] FOLDER_OR_FILE... */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "targets.h"

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const fuzz_target *target;

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    const char *name = *argc > 1 ? strchr((*argv)[1], '=') : NULL;
    for (size_t i = 0; name && i < fuzz_target_count; i++)
        if (!strcmp(name + 1, fuzz_targets[i].name))
            target = &fuzz_targets[i];
    if (!target) {
        fputs("the first argument must be --target=NAME, with a folder's name from tests/fuzz/inputs\n",
              stderr);
        exit(2);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    ds_arena arena = {0};
    target->run((const char *)bytes, size, &arena);
    ds_arena_free(&arena);
    return 0;
}
