#include "fuzz.h"

#include <string.h>

void run_target(fuzz_target *target, const void *bytes, size_t size)
{
    struct arena arena = {0};
    target(&arena, cursor_over(bytes, size));
    arena_deinit(&arena);
}

const char *take_line(struct arena *arena, struct cursor *input)
{
    size_t start = input->offset;
    size_t length = 0;
    while (input->offset < input->size && cursor_u8(input) != '\n')
        length++;
    return text_copy(arena, (const char *)input->data + start, length);
}

struct cursor take_rest(struct cursor *input)
{
    struct cursor rest = cursor_over(input->data + input->offset, input->size - input->offset);
    input->offset = input->size;
    return rest;
}

FILE *stream_of(struct cursor bytes)
{
    return allocated_or_exit(fmemopen((void *)bytes.data, bytes.size, "rb"));
}

static ssize_t swallow(void *cookie, const char *bytes, size_t size)
{
    (void)cookie;
    (void)bytes;
    return (ssize_t)size;
}

FILE *discarded(void)
{
    static FILE *stream;
    if (!stream)
        stream =
            allocated_or_exit(fopencookie(NULL, "w", (cookie_io_functions_t){.write = swallow}));
    return stream;
}

struct terminal discarding_terminal(struct arena *arena)
{
    return (struct terminal){arena, discarded(), .colour = true, .unicode = true, .home = "/root"};
}
