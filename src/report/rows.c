#include "report/rows.h"

#include "base/path.h"
#include "base/windows_path.h"

#include <string.h>

const char *from_home(const struct terminal *terminal, const char *path)
{
    bool at_home =
        text_is_set(terminal->home) && terminal->home[1] && path_is_under(path, terminal->home);
    return at_home ? text_format(terminal->arena, "~%s", path + strlen(terminal->home)) : path;
}

const char *short_folder(const struct terminal *terminal, const char *folder)
{
    const char *spelled = windows_paths_spelled(terminal->arena, folder);
    const char *packages =
        strstr(spelled, windows_path_has_drive(folder) ? "-packages\\" : "-packages/");
    return packages ? text_format(terminal->arena, "%s%s", terminal->unicode ? "\u2026" : "...",
                                  packages + strlen("-packages"))
                    : from_home(terminal, spelled);
}

void print_row(struct terminal *terminal, enum mark mark, const char *title, const char *version,
               const char *place, const char *route)
{
    static const struct {
        const char *unicode;
        const char *ascii;
        enum colour colour;
    } marks[] = {{"\u2713", "+", GREEN},
                 {"?", "?", DIM},
                 {"!", "!", YELLOW},
                 {"\u2717", "x", RED},
                 {" ", " ", PLAIN}};
    terminal_tab(terminal, 2);
    terminal_put(terminal, marks[mark].colour,
                 terminal->unicode ? marks[mark].unicode : marks[mark].ascii);
    terminal_tab(terminal, TITLE_COLUMN);
    terminal_put_within(terminal, PLAIN, title, 44);
    if (*version || *place)
        terminal_tab(terminal, VERSION_COLUMN);
    terminal_put_within(terminal, PLAIN, version, 16);
    if (*place)
        terminal_tab(terminal, PLACE_COLUMN);
    int room = (route ? ROUTE_COLUMN - 1 : TERMINAL_COLUMNS) - terminal->column;
    terminal_put_within(terminal, PLAIN, place, room > 16 ? room : 16);
    if (route) {
        terminal_tab(terminal, ROUTE_COLUMN);
        terminal_put_within(terminal, DIM, route, TERMINAL_COLUMNS - terminal->column);
    }
    terminal_end_line(terminal);
}

void print_at(struct terminal *terminal, int column, enum colour colour, const char *text)
{
    if (column)
        terminal_tab(terminal, column);
    terminal_put_wrapped(terminal, colour, text, column + 2);
}

const char *with_short_paths(const struct terminal *terminal, const char *text)
{
    text_list pieces = text_split(terminal->arena, text, "`");
    for (size_t i = 1; !terminal->is_verbose && i < pieces.count; i += 2) {
        if (text_starts_with(pieces.items[i], "/"))
            pieces.items[i] = short_folder(terminal, pieces.items[i]);
    }
    return text_join(terminal->arena, pieces, "`");
}
