#include "formats/text_stream.h"

#include "portable/unicode.h"

#include <errno.h>
#include <string.h>

enum { LOOK_AHEAD = 256 };

struct encoding {
    const char *name;
    const char *mark;
    size_t unit_bytes; // also the size of the mark
    bool is_big_endian;
};

static const struct encoding ENCODINGS[] = {
    {"UTF-32LE", "\xff\xfe\0\0", 4, false},
    {"UTF-32BE", "\0\0\xfe\xff", 4, true},
    {"UTF-16LE", "\xff\xfe", 2, false},
    {"UTF-16BE", "\xfe\xff", 2, true},
};

static void drop_raw(struct text_stream *stream, size_t size)
{
    stream->raw_size -= size;
    memmove(stream->raw, stream->raw + size, stream->raw_size);
}

static bool take_mark(struct text_stream *stream, const char *mark, size_t size)
{
    bool is_marked = stream->raw_size >= size && memcmp(stream->raw, mark, size) == 0;
    drop_raw(stream, is_marked ? size : 0);
    return is_marked;
}

struct text_stream text_stream_open(struct arena *arena, FILE *file)
{
    struct text_stream stream = {arena, file, .raw = arena_alloc(arena, TEXT_BLOCK_BYTES)};
    stream.raw_size = fread(stream.raw, 1, 4, file);
    if (take_mark(&stream, "\xef\xbb\xbf", 3))
        return stream;
    for (size_t i = 0; i < COUNT_OF(ENCODINGS) && !stream.encoding; i++) {
        if (take_mark(&stream, ENCODINGS[i].mark, ENCODINGS[i].unit_bytes))
            stream.encoding = &ENCODINGS[i];
    }
    return stream;
}

static uint32_t unit_at(const struct encoding *encoding, const char *bytes)
{
    uint32_t unit = 0;
    for (size_t i = 0; i < encoding->unit_bytes; i++)
        unit =
            unit << 8 | (uint8_t)bytes[encoding->is_big_endian ? i : encoding->unit_bytes - 1 - i];
    return unit;
}

// A line of UTF-16 has a zero byte at its end at the latest, and one of UTF-8 has none.
static bool starts_utf8_line(const char *bytes, size_t size)
{
    size_t at = 0;
    while (at < size && (bytes[at] == '\r' || bytes[at] == '\n'))
        at++;
    size_t foreign = 0;
    for (; at < size && bytes[at] && bytes[at] != '\n'; at++)
        foreign += (uint8_t)bytes[at] >= 0x80;
    bool has_zero = memchr(bytes + at, '\0', size - at < 2 ? size - at : 2);
    return !has_zero && at >= 4 && 4 * foreign <= at;
}

// Returns how many of the bytes are no UTF-16, and copies those that are UTF-8.
static size_t take_appended(struct text_stream *stream, const char *bytes, size_t size, char **end)
{
    uint32_t unit = size >= 2 ? unit_at(stream->encoding, bytes) : 0;
    // A line's end that is out of step shows a stray byte before it.
    if (!stream->is_in_utf8 && unit == '\n' << 8)
        return 1;
    stream->is_in_utf8 =
        stream->is_in_utf8 ||
        (unit >= 0x100 && starts_utf8_line(bytes, size < LOOK_AHEAD ? size : LOOK_AHEAD));
    if (!stream->is_in_utf8)
        return 0;
    const char *line_end = memchr(bytes, '\n', size);
    size_t length = line_end ? (size_t)(line_end - bytes) + 1 : size;
    *end = (char *)memcpy(*end, bytes, length) + length;
    stream->is_in_utf8 = !line_end;
    return length;
}

// A character that the block cuts waits for the next one.
static size_t convert_raw(struct text_stream *stream, char *to)
{
    const struct encoding encoding = *stream->encoding;
    bool is_mixed = stream->may_be_mixed && encoding.unit_bytes == 2;
    const char *next = stream->raw;
    const char *last = stream->raw + stream->raw_size;
    size_t kept = is_mixed && stream->raw_size == TEXT_BLOCK_BYTES ? LOOK_AHEAD : 0;
    char *end = to;
    while ((size_t)(last - next) >= kept + encoding.unit_bytes) {
        uint32_t character = unit_at(&encoding, next);
        size_t taken = is_mixed && (character >= 0x100 || stream->is_in_utf8)
                           ? take_appended(stream, next, (size_t)(last - next), &end)
                           : 0;
        next += taken;
        if (taken)
            continue;
        if (encoding.unit_bytes == 2 && utf16_starts_pair(character)) {
            if (last - next < 4)
                break;
            next += 2;
            character = utf16_join(character, unit_at(&encoding, next));
            character = character ? character : UNICODE_LAST + 1;
        }
        if (character > UNICODE_LAST || unicode_is_surrogate(character)) {
            stream->error = text_format(stream->arena,
                                        "starts with the mark of %s, and is not in that encoding",
                                        encoding.name);
            break;
        }
        if (character < 0x80)
            *end++ = (char)character;
        else
            end = utf8_write(end, character);
        next += encoding.unit_bytes;
    }
    drop_raw(stream, (size_t)(next - stream->raw));
    return (size_t)(end - to);
}

size_t text_stream_read(struct text_stream *stream, char *to)
{
    size_t size = stream->raw_size;
    if (stream->encoding) {
        stream->raw_size += fread(stream->raw + size, 1, TEXT_BLOCK_BYTES - size, stream->file);
        size = convert_raw(stream, to);
    } else {
        memcpy(to, stream->raw, size);
        stream->raw_size = 0;
        size += fread(to + size, 1, TEXT_BLOCK_BYTES, stream->file);
    }
    if (ferror(stream->file))
        stream->error = text_format(stream->arena, "cannot be read: %s", strerror(errno));
    stream->has_ended = feof(stream->file) || stream->error;
    return size;
}
