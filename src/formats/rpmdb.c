#include "formats/rpmdb.h"

#ifdef CUDAWHY_WITHOUT_SQLITE

bool rpmdb_read(struct arena *arena, struct source *source, struct map *packages)
{
    (void)arena;
    (void)source;
    (void)packages;
    return false;
}

#else

#include "base/text.h"

#include <sqlite3.h>
#include <string.h>

#define OF_NVIDIA                                                                  \
    "Basenames.key GLOB 'libcu[bdfprst]*.so*' OR Basenames.key GLOB 'libnv*.so*' " \
    "OR Basenames.key GLOB 'libnccl*.so*' OR Basenames.key GLOB 'cudnn*.h' "       \
    "OR Basenames.key = 'nvcc'"

// The indexes give a package's folders and its file names, but not which lies in which.
static const char FILES_QUERY[] =
    "SELECT Dirnames.key || Basenames.key, Name.key FROM Basenames "
    "JOIN Dirnames USING (hnum) JOIN Name USING (hnum) WHERE " OF_NVIDIA;

static const char USERS_QUERY[] =
    "SELECT '" RPMDB_USERS_OF "' || needed.key, group_concat(DISTINCT user.key) "
    "FROM Name AS needed JOIN Providename ON Providename.hnum = needed.hnum "
    "JOIN Requirename ON Requirename.key = Providename.key "
    "JOIN Name AS user ON user.hnum = Requirename.hnum AND user.hnum != needed.hnum "
    "WHERE needed.hnum IN (SELECT hnum FROM Basenames WHERE " OF_NVIDIA ") GROUP BY needed.key";

static bool add_rows(struct arena *arena, sqlite3 *database, const char *query,
                     struct map *packages)
{
    sqlite3_stmt *rows = NULL;
    int status = sqlite3_prepare_v2(database, query, -1, &rows, NULL);
    while (rows && (status = sqlite3_step(rows)) == SQLITE_ROW) {
        const char *key = (const char *)sqlite3_column_text(rows, 0);
        const char *name = (const char *)sqlite3_column_text(rows, 1);
        if (key && name)
            map_put(arena, packages, text_copy(arena, key, strlen(key)),
                    text_copy(arena, name, strlen(name)));
    }
    sqlite3_finalize(rows);
    return status == SQLITE_DONE;
}

bool rpmdb_read(struct arena *arena, struct source *source, struct map *packages)
{
    enum { JOURNAL_MODE_AT = 18, HEADER_BYTES = 100 };
    if (source->size < HEADER_BYTES || source->size > RPMDB_MAX_BYTES)
        return false;
    struct arena scratch = {0};
    uint8_t *bytes = arena_alloc(&scratch, source->size);
    sqlite3_int64 size = (sqlite3_int64)source_peek(source, 0, bytes, source->size).size;
    memset(bytes + JOURNAL_MODE_AT, 1, 2); // a copy in memory cannot have a write-ahead log
    sqlite3 *database = NULL;
    bool is_read = sqlite3_open(":memory:", &database) == SQLITE_OK &&
                   sqlite3_deserialize(database, "main", bytes, size, size,
                                       SQLITE_DESERIALIZE_READONLY) == SQLITE_OK &&
                   sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL) == SQLITE_OK &&
                   add_rows(arena, database, FILES_QUERY, packages);
    if (is_read)
        add_rows(arena, database, USERS_QUERY, packages);
    sqlite3_close(database);
    arena_deinit(&scratch);
    return is_read;
}

#endif
