// `list`: each installation with its chief files, one line for the rest, and how to remove them.
#include "base/path.h"
#include "report/rows.h"
#include "report/text.h"

static bool is_chief(const struct item *item)
{
    static const char *const chief[] = {"driver", "cudart", "cudnn", "nvcc", "cudnn-header"};
    bool is_listed = false;
    for (size_t i = 0; i < COUNT_OF(chief); i++)
        is_listed |= text_equal(item->component, chief[i]);
    return (is_listed && !item->is_part) || item->flag;
}

static const char *size_text(struct arena *arena, uint64_t bytes)
{
    enum { KB = 1000, MB = KB * KB, GB = KB * MB };
    return bytes >= GB ? text_format(arena, "%.1f GB", (double)bytes / GB)
                       : text_format(arena, bytes >= MB ? "%.0f MB" : "%.0f kB",
                                     (double)bytes / (bytes >= MB ? MB : KB));
}

static void print_item(struct terminal *terminal, const struct installation *installation,
                       const struct item *item)
{
    struct arena *arena = terminal->arena;
    const char *folder = path_parent(arena, item->path);
    uint64_t size = item->size;
    VEC_EACH (part, installation->items)
        size += part->is_part && !item->is_part && text_equal(item->component, "cudnn") &&
                        path_is_under(part->path, folder) &&
                        part->version.part[0] == item->version.part[0]
                    ? part->size
                    : 0;
    const char *title = text_format(arena, "%s%s", item->title,
                                    item->is_stub     ? " stub"
                                    : item->is_compat ? " compat"
                                                      : "");
    print_row(terminal,
              item->flag            ? MARK_WARNING
              : item->used_by.count ? MARK_GOOD
                                    : MARK_NONE,
              title, item->version.text, short_folder(terminal, folder),
              text_format(arena, "%s, %s%s", size_text(arena, size),
                          item->owner.manager ? item->owner.manager : "no package",
                          item->used_by.count ? ", in use" : ""));
    if (item->required_by.count)
        print_at(terminal, 6, DIM,
                 text_format(arena, "needed by %s%s", item->required_by.items[0],
                             item->required_by.count > 1
                                 ? text_format(arena, " and %zu more", item->required_by.count - 1)
                                 : ""));
    if (item->flag)
        print_at(terminal, 6, YELLOW,
                 text_format(arena, "`%s` %s", path_name(item->path), item->problem));
}

// One command for each package manager.
static void print_removal(struct terminal *terminal, const struct installation *installation,
                          enum shell shell)
{
    struct arena *arena = terminal->arena;
    VEC(text_list *) commands = {0};
    struct map by_start = {0};
    VEC_EACH (item, installation->items) {
        if (!item->removal.count || !is_chief(item))
            continue;
        const char *start =
            text_join(arena, (text_list){item->removal.items, item->removal.count - 1, 0}, "\n");
        text_list *words = map_get(&by_start, start);
        if (words && item->removal.count > 2) {
            text_list_add_once(arena, words, item->owner.package);
        } else if (!words) {
            words = ARENA_NEW(arena, text_list);
            *words = (text_list){item->removal.items, item->removal.count, item->removal.count};
            map_put(arena, &by_start, start, words);
            VEC_PUSH(arena, commands, words);
        }
    }
    if (commands.count)
        print_at(terminal, TITLE_COLUMN, DIM,
                 "no package needs these; to remove them, if no program of yours does:");
    VEC_EACH (words, commands) {
        const char *command = shell_command(arena, shell, **words);
        if (command) {
            terminal_tab(terminal, 6);
            terminal_put_command(terminal, command, shell == SHELL_SH);
        }
    }
}

static void print_installation(struct terminal *terminal, const struct installation *installation,
                               enum shell shell)
{
    struct arena *arena = terminal->arena;
    text_list others = {0};
    uint64_t size = 0;
    VEC_EACH (item, installation->items)
        size += item->size;
    print_at(terminal, 0, BOLD,
             text_format(arena, "%s  %s  (%s)", installation->kind,
                         from_home(terminal, installation->root), size_text(arena, size)));
    VEC_EACH (item, installation->items) {
        if (is_chief(item))
            print_item(terminal, installation, item);
        else if (!item->is_part && !item->is_stub)
            text_list_add_once(
                arena, &others,
                text_trim(arena, text_format(arena, "%s %s", item->title, item->version.text)));
    }
    if (others.count)
        print_at(terminal, TITLE_COLUMN, PLAIN, text_join(arena, others, ", "));
    print_removal(terminal, installation, shell);
    terminal_end_line(terminal);
}

void text_print_inventory(struct terminal *terminal, const struct inventory *inventory,
                          enum shell shell)
{
    const struct examination *user = inventory->user;
    VEC_EACH (installation, inventory->installations)
        print_installation(terminal, installation, shell);
    text_print_unchecked(terminal, inventory->unchecked);
    const char *who = user->python ? text_format(terminal->arena, "%s in `%s`", user->subject,
                                                 from_home(terminal, user->path))
                                   : "a program built with this machine's toolkit";
    print_at(terminal, 0, PLAIN,
             !inventory->installations.count
                 ? "none of NVIDIA's files was found; name more folders to search"
                 : text_format(terminal->arena,
                               "\"in use\" means by %s. Other programs may use the rest.", who));
}
